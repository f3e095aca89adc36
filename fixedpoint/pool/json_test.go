package pool_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/snapshot"
)

type (
	herd struct {
		Rand   fixedpoint.Rand
		Beasts pool.Pool[beast]
		Leader pool.ID
	}
	beast struct {
		Age     fixedpoint.Fixed
		Follows pool.ID
	}
)

func TestAStateWithPoolsIDsAndRandGoesToJSONAndBack(t *testing.T) {
	codec, err := snapshot.NewCodec[herd]()
	require.NoError(t, err)
	h := herd{Rand: fixedpoint.NewRand(1)}
	ids := []pool.ID{{}, pool.FromUint64(2<<32 | 5), pool.FromUint64(1<<64 - 1)}
	for step := range 200 {
		text, err := json.Marshal(h)
		require.NoError(t, err)
		var back herd
		require.NoError(t, json.Unmarshal(text, &back))
		require.Empty(t, codec.Diff(&h, &back), "step %d", step)

		h.Leader = ids[h.Rand.IntN(len(ids))]
		if !h.Beasts.Remove(h.Leader) {
			ids = append(ids, h.Beasts.Add(beast{h.Rand.Fixed(), h.Leader}))
		}
	}
}

func TestTheJSONOfAPoolIsAsItAlwaysWas(t *testing.T) {
	var h herd
	h.Beasts.Remove(h.Beasts.Add(beast{}))
	h.Leader = h.Beasts.Add(beast{Age: fixedpoint.One})
	text, err := json.Marshal(map[pool.ID]herd{h.Leader: h})
	require.NoError(t, err)
	assert.JSONEq(t, `{"0#2": {"Rand": "00000000000000000000000000000000", "Leader": "0#2", "Beasts": {"free": [1, 2, 3], "slots": [
		{"generation": 3, "value": {"Age": 1, "Follows": "none"}}, {"generation": 0}, {"generation": 0}, {"generation": 0}]}}}`, string(text))

	var back map[pool.ID]herd
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, h, back[h.Leader])
	require.NoError(t, json.Unmarshal([]byte(`{"Rand": {}, "Beasts": {}, "Leader": { }}`), new(herd)), "as the first release wrote it")
}

func TestJSONThatNoPoolWroteIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"Leader": "3#0"}`:                                       "is no ID",
		`{"Leader": "wolf"}`:                                      "is no ID",
		`{"Rand": "12"}`:                                          "is no Rand",
		`{"Beasts": {"free": [0]}}`:                               "slot 0 is listed as free",
		`{"Beasts": {"slots": [{}], "free": [0, 0]}}`:             "slot 0 is listed as free",
		`{"Beasts": {"slots": [{"generation": 1}], "free": [0]}}`: "slot 0 is listed as free",
		`{"Beasts": {"slots": [{"generation": 2, "value": {}}]}}`: "slot 0 has a value",
	} {
		assert.ErrorContains(t, json.Unmarshal([]byte(text), new(herd)), want, text)
	}
}
