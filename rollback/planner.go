package rollback

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
)

const (
	defaultWindow = 8
	// widestWindow bounds the default under an authority, where a guess must last a whole round trip.
	widestWindow = 32
	// reserve is the part of the window that is left for loss and jitter.
	reserve = 3
	// unfelt is the delay that is always worth its shallower rollbacks.
	unfelt = 34 * time.Millisecond
)

// planner picks the delay once, and the window.
type planner struct {
	window int // as the game chose it, or -1
	delay  int
}

func (p *planner) Plan(_ time.Duration, network pace.Network, fixed int, afresh bool) (delay, window int) {
	window, reach := p.window, p.window-reserve
	if p.window < 0 {
		window, reach = defaultWindow, defaultWindow-reserve
	}
	if p.window < 0 && network.Authority {
		reach = widestWindow - 4*reserve
	}
	if afresh && network.Alone {
		p.delay = 0
	} else if afresh {
		p.delay = max(min(network.Transit(), int(unfelt/network.Period)), network.Transit()-reach)
	}
	if delay = p.delay; fixed >= 0 {
		delay = fixed
	}
	if p.window < 0 && network.Authority {
		window = max(window, min(widestWindow, network.FramesToHide()+reserve-delay))
	}
	return delay, window
}
