package snapshot_test

import (
	"encoding/hex"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"lukechampine.com/blake3"

	"github.com/framelock-go/framelock/snapshot"
)

type (
	realm struct {
		Hero  *knight
		Marks []int16
		Mark  *int16
		Bag   map[string]uint8
		Any   any
		Look  *sprite
		Lag   lag
	}
	knight struct {
		Speed float32
		Self  *knight
		Turn  int
	}
	lag uint8
)

// The value of the golden file, and its rules. They never change.
func sampleRealm() (*realm, []snapshot.Rule) {
	r := &realm{Hero: &knight{Speed: 1.5, Turn: -2}, Marks: append(make([]int16, 0, 3), -1, 5), Look: &sprite{name: "oak"}, Lag: 9}
	r.Hero.Self, r.Mark, r.Bag, r.Any = r.Hero, &r.Marks[1], map[string]uint8{"b": 2, "a": 1}, int8(7)
	return r, []snapshot.Rule{snapshot.Floats(), snapshot.Unhashed[lag](), spriteRule(map[string]*sprite{"oak": r.Look})}
}

// The file was put together from docs/formats.md, and not by the codec.
func TestFormat2IsAsItAlwaysWas(t *testing.T) {
	text, err := os.ReadFile("testdata/format2.hex")
	require.NoError(t, err)
	golden, err := hex.DecodeString(regexp.MustCompile(`#.*|\s`).ReplaceAllString(string(text), ""))
	require.NoError(t, err)

	state, rules := sampleRealm()
	codec := with[realm](t, rules...)
	assert.Equal(t, golden, codec.Append(nil, state))
	const hashed = 4 + 155 + 4 + 2 + 4 + 8
	assert.Equal(t, snapshot.Hash(blake3.Sum256(golden[:hashed])), codec.Hash(state))
	var decoded realm
	require.NoError(t, codec.Decode(&decoded, golden))
	assert.Equal(t, state, &decoded)
}
