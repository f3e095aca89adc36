package fixedpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// MarshalText returns the generator's state as 32 hexadecimal digits, which is also its form in JSON.
func (r Rand) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%016x%016x", r.hi, r.lo), nil }

// UnmarshalText reads what MarshalText gave. On an error it leaves r as it was.
func (r *Rand) UnmarshalText(text []byte) error {
	state, err := hex.AppendDecode(nil, text)
	if err != nil || len(state) != 16 {
		return fmt.Errorf("fixedpoint: %.40q is no Rand, which is 32 hexadecimal digits", text)
	}
	r.hi, r.lo = binary.BigEndian.Uint64(state), binary.BigEndian.Uint64(state[8:])
	return nil
}

// UnmarshalJSON is UnmarshalText for a JSON string. A null changes nothing, and neither does {}, which
// the first release wrote.
func (r *Rand) UnmarshalJSON(data []byte) error {
	if text := string(bytes.Join(bytes.Fields(data), nil)); text == "null" || text == "{}" {
		return nil
	}
	return r.UnmarshalText(bytes.Trim(data, `"`))
}
