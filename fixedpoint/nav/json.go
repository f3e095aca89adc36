package nav

import (
	"encoding/json"
	"fmt"
)

// MarshalJSON gives an array of rows, such as ["..#", "..."], in which # is a blocked cell.
func (g Grid) MarshalJSON() ([]byte, error) {
	rows := make([]string, g.height)
	row := make([]byte, g.width)
	for y := range rows {
		for x := range row {
			row[x] = '.'
			if g.Blocked(Cell{x, y}) {
				row[x] = '#'
			}
		}
		rows[y] = string(row)
	}
	return json.Marshal(rows)
}

// UnmarshalJSON reads what MarshalJSON gives.
func (g *Grid) UnmarshalJSON(data []byte) error {
	var rows []string
	if err := json.Unmarshal(data, &rows); err != nil || rows == nil {
		return err
	}
	width := 0
	if len(rows) > 0 {
		width = len(rows[0])
	}
	if err := checkSize(width, len(rows)); err != nil {
		return err
	}
	read := NewGrid(width, len(rows))
	for y, row := range rows {
		for x, letter := range row {
			if letter != '.' && letter != '#' {
				return fmt.Errorf("nav: the cell (%d, %d) is %q; write . for open and # for blocked", x, y, letter)
			}
			read.SetBlocked(Cell{x, y}, letter == '#')
		}
		if len(row) != width {
			return fmt.Errorf("nav: row %d has %d cells, and row 0 has %d", y, len(row), width)
		}
	}
	*g = *read
	return nil
}
