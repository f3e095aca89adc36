package fixedpoint

import "strconv"

// String returns the shortest decimal that [Parse] turns back into a.
func (a Fixed) String() string {
	var buf [24]byte
	return string(a.appendShortest(buf[:0]))
}

func (a Fixed) appendShortest(dst []byte) []byte {
	if a < 0 {
		dst = append(dst, '-')
	}
	m := magnitude(a)
	dst = strconv.AppendUint(dst, m>>32, 10)
	if m&uint64(fraction) == 0 {
		return dst
	}
	dst = append(dst, '.')
	// In half units: rest is what the digits so far leave out, and slack is how much they may.
	const one = 1 << 33
	rest, slack := m<<1%one, uint64(1)
	for {
		rest, slack = rest*10, slack*10
		digit := byte('0' + rest/one)
		rest %= one
		if rest < slack || one-rest < slack {
			if rest >= one/2 {
				digit++ // never past 9: the digit before would have been the last
			}
			return append(dst, digit)
		}
		dst = append(dst, digit)
	}
}
