package padfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/padfile"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
)

const (
	header = "frame,player,buttons,stick_x,stick_y\n"
	plain  = header + "0,0,256,-80,0\n0,1,0,0,7\n1,0,0,10,0\n1,1,16,0,0\n"
)

var saved = map[string]string{
	"plain":             plain,
	"a mark and CRLF":   "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
	"CR alone":          strings.ReplaceAll(plain, "\n", "\r"),
	"UTF-16":            "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
	"semicolons":        strings.ReplaceAll(plain, ",", ";"),
	"tabs":              strings.ReplaceAll(plain, ",", "\t"),
	"spaces":            strings.ReplaceAll(plain, ",", " , "),
	"a title":           "\"Finals, game 1\nframe by frame\n,,,\n" + plain,
	"empty rows":        strings.ReplaceAll(plain, "\n", "\n\n,,,,\n"),
	"other numbers":     strings.NewReplacer("256", "0x100", ",10,", ",010,", "16", "16.0").Replace(plain),
	"exponents":         header + "0E+00,0E+00,2.56E+02,-8E+01,0.00E+00\n0e0,1E+00,0,0,70E-01\n1.000E+00,0,0,1E+1,0\n1,1,1.6e1,0,0\n",
	"decimals":          "frame;player;buttons;stick_x;stick_y\n0.0;0,000;2,56E+02;\u221280.0;0.\n0;1,00;0;-0.0;7.000000\n1;0;0;+10.0;0\n1;1;16;0;0\n",
	"shuffled and more": "Stick Y,Note,PLAYER,Frame,stick_x,buttons\n0,\"a,\nb\",1,1,0,16\n0,,0,0,-80,256\n0,,0,1,10,0\n7,,1,0,0,0",
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := padfile.Pads{{{Buttons: 256, StickX: -80}, {StickY: 7}}, {{StickX: 10}, {Buttons: 16}}}
	for name, text := range saved {
		pads, err := padfile.Read(strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, want, pads, name)
	}
	assert.Zero(t, want.At(1, 2))
}

func TestABadFileGivesTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "no line names the columns",
		"title\nframe;player;buttons\n":     "line 2: the header has no column stick_x or stick_y",
		"frame," + plain:                    "line 1: two columns are named frame",
		header:                              "no rows",
		plain + "1,0,0,0,0\n":               "line 6: frame 1 of player 0 is repeated from line 4",
		plain + "\n3,0,0,0,0\n":             "line 7: frame 2 of player 0 is missing",
		plain + "2,0,0,0,0\n":               "line 6: frame 2 of player 1 is missing",
		plain + "2,0,0\n":                   "line 6: the row ends before its stick_x",
		"title\n" + header + "0,0,0,81,0\n": `line 3: stick_x is "81"; use a whole number from -80 to 80`,
		header + "0,2,0,0,0\n":              `player is "2"`,
		header + "0,0,1.000,0,0\n":          `buttons is "1.000", which may be in thousands`,
		header + "0,0,\"1,024\",0,0\n":      `buttons is "1,024", which may be in thousands`,
		header + "0,0,1\u00a0024,0,0\n":     "which may be in thousands",
		header + "0,0,2.565E+02,0,0\n":      `buttons is "2.565E+02"; use a whole number`,
		header + "0,0,1E-400,0,0\n":         `buttons is "1E-400"; use a whole number`,
		header + "0,0,1E+999,0,0\n":         `buttons is "1E+999"; use a whole number`,
		header + "2000000000,0,0,0,0\n":     "frame 0 of player 0 is missing",
	} {
		_, err := padfile.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range saved {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fuzzing.Bound(t)
		pads, err := padfile.Read(strings.NewReader(text))
		assert.Equal(t, err == nil, len(pads) > 0)
		assert.LessOrEqual(t, len(pads), len(text)/10)
	})
}
