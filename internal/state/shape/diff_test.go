package shape

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATypeIsNamedAsGoCodeSpellsIt(t *testing.T) {
	for name, want := range map[string]string{
		"*math/rand/v2.PCG":            "*rand.PCG",
		"example.com/game/v3/foes.Orc": "foes.Orc",
		"example.com/game/vec2.Point":  "vec2.Point",
		"*main.Sword":                  "*main.Sword",
	} {
		assert.Equal(t, want, ShortName(name))
	}
}
