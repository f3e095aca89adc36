package deep

import "time"

func Late() bool { return time.Now().Unix()%2 == 0 } // want clock

func Unused() float64 { return float64(time.Now().Unix()) / 2 }
