package fixedpoint

import "math/bits"

// wide is a signed 128-bit integer. As a sum of products of Fixed values it is an exact Q64.64.
type wide struct{ hi, lo uint64 }

func product(a, b Fixed) wide {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return wide{hi - uint64(a>>63&b+b>>63&a), lo}
}

func (w wide) add(v wide) wide {
	lo, carry := bits.Add64(w.lo, v.lo, 0)
	hi, _ := bits.Add64(w.hi, v.hi, carry)
	return wide{hi, lo}
}

func (w wide) sub(v wide) wide {
	lo, borrow := bits.Sub64(w.lo, v.lo, 0)
	hi, _ := bits.Sub64(w.hi, v.hi, borrow)
	return wide{hi, lo}
}

// sign returns -1 if w is negative, else 0.
func (w wide) sign() Fixed { return Fixed(w.hi) >> 63 }

// round returns the Fixed nearest to the Q64.64 w.
func (w wide) round() Fixed {
	sign := w.sign()
	w = w.add(wide{0, uint64(Half + sign)})
	if Fixed(int32(w.hi)) != Fixed(w.hi) {
		return sign ^ Max
	}
	return Fixed(w.hi<<32 | w.lo>>32)
}
