//go:build !unix

package battle

import "time"

var began = time.Now()

func spent() time.Duration { return time.Since(began) }
