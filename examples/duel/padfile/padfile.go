// Package padfile reads recorded pads for the duel from a table with the columns frame, player,
// buttons, stick_x and stick_y: one row for each frame, from 0, and each of the players 0 and 1.
//
// It takes the file as a spreadsheet or a person may have saved it: with commas, semicolons or
// tabs, a title above the header, and rows and columns in any order. It guesses at no value.
package padfile

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/framelock-go/framelock/examples/duel/fight"
)

// maxBytes holds a day of play.
const maxBytes = 256 << 20

// Pads are both players' pads, by frame.
type Pads [][2]fight.Pad

// At is the read function for a session's Update. Past the end the pads are at rest: a session
// reads a few frames ahead of the last one that it steps.
func (p Pads) At(player int, frame int64) fight.Pad {
	if frame >= int64(len(p)) {
		return fight.Pad{}
	}
	return p[frame][player]
}

var columns = [...]struct {
	name     string
	min, max int64
}{
	{"frame", 0, math.MaxInt32},
	{"player", 0, 1},
	{"buttons", 0, math.MaxUint16},
	{"stick_x", -fight.MaxStick, fight.MaxStick},
	{"stick_y", -fight.MaxStick, fight.MaxStick},
}

// layout is the place of each of columns in a row.
type layout [len(columns)]int

type row struct {
	line int
	slot int64 // frame × 2 + player
	pad  fight.Pad
}

// Read reads a whole pad file. An error gives the line and the cause.
func Read(r io.Reader) (Pads, error) {
	decoded := transform.NewReader(r, textunicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("the file is over %d MiB; shorten it", maxBytes>>20)
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
	header, comma, places, err := findHeader(lines)
	if err != nil {
		return nil, err
	}
	rows, err := readRows(table(strings.Join(lines[header:], "\n"), comma), header, places)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("line %d: there are no rows below the header", header)
	}
	return arrange(rows)
}

func table(text string, comma rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = comma, -1, true, comma != '\t'
	return r
}

// findHeader returns the number of the first line that names every column, and how it does so.
func findHeader(lines []string) (line int, comma rune, places layout, err error) {
	err = errors.New("no line names the columns frame, player, buttons, stick_x and stick_y; add that header")
	best := 1
	for i, text := range lines[:min(len(lines), 1000)] {
		for _, comma := range ",;\t|" {
			cells, _ := table(text, comma).Read() // a line that is no table is no header
			for c, cell := range cells {
				cells[c] = letters(cell)
			}
			var missing []string
			for c, column := range columns {
				name := letters(column.name)
				if places[c] = slices.Index(cells, name); places[c] < 0 {
					missing = append(missing, column.name)
				} else if slices.Contains(cells[places[c]+1:], name) {
					return 0, 0, places, fmt.Errorf("line %d: two columns are named %s; remove one", i+1, column.name)
				}
			}
			if len(missing) == 0 {
				return i + 1, comma, places, nil
			}
			if found := len(columns) - len(missing); found > best {
				best, err = found, fmt.Errorf("line %d: the header has no column %s", i+1, strings.Join(missing, " or "))
			}
		}
	}
	return 0, 0, places, err
}

// letters makes "Stick X" and "stick_x" the same name.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func readRows(r *csv.Reader, above int, places layout) (rows []row, err error) {
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		line, _ := r.FieldPos(0)
		parsed, err := parseRow(cells, places)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", above+line, err)
		}
		parsed.line = above + line
		rows = append(rows, parsed)
	}
}

func parseRow(cells []string, places layout) (row, error) {
	var v [len(columns)]int64
	for c, column := range columns {
		if places[c] >= len(cells) {
			return row{}, fmt.Errorf("the row ends before its %s", column.name)
		}
		cell := strings.TrimSpace(cells[places[c]])
		n, err := parseNumber(cell)
		if errors.Is(err, errThousands) {
			return row{}, fmt.Errorf("%s is %q, %w", column.name, cell, err)
		}
		if err != nil || n < column.min || n > column.max {
			return row{}, fmt.Errorf("%s is %.40q; use a whole number from %d to %d", column.name, cell, column.min, column.max)
		}
		v[c] = n
	}
	return row{slot: v[0]*2 + v[1], pad: fight.Pad{Buttons: fight.Buttons(v[2]), StickX: int8(v[3]), StickY: int8(v[4])}}, nil
}

// decimal is a number as a spreadsheet writes it: its sign and digits, its decimals, its exponent.
var decimal = regexp.MustCompile(`^([-+]?\d{1,20})(?:[.,](\d{0,40}))?(e[-+]?\d{1,3})?$`)

// thousands is a number that may have its digits in groups of three.
var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.,'\pZ]\d{3})+$`)

// parseNumber takes 256, 0x100, 256.00 and 2.56E+02, but not 256.000, which may be 256 thousand.
func parseNumber(cell string) (int64, error) {
	cell = strings.Replace(strings.ToLower(cell), "\u2212", "-", 2)
	if hex, ok := strings.CutPrefix(cell, "0x"); ok {
		return strconv.ParseInt(hex, 16, 64)
	}
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return n, nil
	}
	if thousands.MatchString(cell) {
		return 0, errThousands
	}
	parts := decimal.FindStringSubmatch(cell)
	if parts == nil {
		return 0, strconv.ErrSyntax
	}
	digits, decimals, exponent := parts[1], parts[2], parts[3]
	n, ok := new(big.Rat).SetString(digits + "." + decimals + exponent)
	if !ok || !n.IsInt() || !n.Num().IsInt64() {
		return 0, strconv.ErrSyntax
	}
	return n.Num().Int64(), nil
}

var errThousands = errors.New("which may be in thousands; write it without the separator")

func arrange(rows []row) (Pads, error) {
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.slot, b.slot) })
	pads := make(Pads, (len(rows)+1)/2)
	for i, r := range rows {
		switch {
		case r.slot < int64(i):
			return nil, fmt.Errorf("line %d: frame %d of player %d is repeated from line %d; remove one", r.line, r.slot/2, r.slot%2, rows[i-1].line)
		case r.slot > int64(i):
			return nil, fmt.Errorf("line %d: frame %d of player %d is missing before this row; both players need every frame from 0", r.line, i/2, i%2)
		}
		pads[i/2][i%2] = r.pad
	}
	if len(rows)%2 != 0 {
		return nil, fmt.Errorf("line %d: frame %d of player 1 is missing after this row; add it, or remove this row", rows[len(rows)-1].line, len(pads)-1)
	}
	return pads, nil
}
