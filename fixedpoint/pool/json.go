package pool

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// MarshalText returns what String gives, which is also an ID's form in JSON, as a value or as a map's
// key. An ID that no pool can have given is written as its Uint64.
func (id ID) MarshalText() ([]byte, error) {
	if id.generation%2 == 0 && id != (ID{}) {
		return strconv.AppendUint(nil, id.Uint64(), 10), nil
	}
	return []byte(id.String()), nil
}

// UnmarshalText reads what MarshalText gave. On an error it leaves id as it was.
func (id *ID) UnmarshalText(text []byte) error {
	parsed, ok := parseID(string(text))
	if !ok {
		return fmt.Errorf(`pool: %.40q is no ID, such as "17#2" or "none"`, text)
	}
	*id = parsed
	return nil
}

func parseID(text string) (id ID, ok bool) {
	if text == "none" {
		return ID{}, true
	}
	before, after, found := strings.Cut(text, "#")
	if !found {
		n, err := strconv.ParseUint(text, 10, 64)
		return FromUint64(n), err == nil
	}
	index, errIndex := strconv.ParseUint(before, 10, 32)
	tenant, errTenant := strconv.ParseUint(after, 10, 32)
	ok = errIndex == nil && errTenant == nil && tenant >= 1 && tenant <= 1<<31
	return ID{uint32(index), uint32(2*tenant - 1)}, ok
}

// UnmarshalJSON is UnmarshalText for a JSON string. A null changes nothing, and neither does {}, which
// the first release wrote.
func (id *ID) UnmarshalJSON(data []byte) error {
	if text := string(bytes.Join(bytes.Fields(data), nil)); text == "null" || text == "{}" {
		return nil
	}
	return id.UnmarshalText(bytes.Trim(data, `"`))
}

// jsonPool is all that decides which ids a pool knows, and which it gives next.
type jsonPool[T any] struct {
	Slots []jsonSlot[T] `json:"slots"`
	Free  []uint32      `json:"free"` // the slots that Add takes, in order
}

type jsonSlot[T any] struct {
	Generation uint32 `json:"generation"` // odd while it is in use
	Value      *T     `json:"value,omitempty"`
}

// MarshalJSON writes the slots, with the value of each that is in use, and the order of the free ones:
//
//	{"slots": [{"generation": 1, "value": …}, {"generation": 2}], "free": [1]}
func (p Pool[T]) MarshalJSON() ([]byte, error) {
	out := jsonPool[T]{Slots: make([]jsonSlot[T], len(p.slots)), Free: []uint32{}}
	for i, s := range p.slots {
		out.Slots[i] = jsonSlot[T]{Generation: s.generation, Value: p.Get(ID{uint32(i), s.generation})}
	}
	for next := p.free; next != 0 && len(out.Free) < len(p.slots); next = p.slots[next-1].nextFree {
		out.Free = append(out.Free, next-1)
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON gave. Every id then finds what it found, and Add gives the ids
// that it would have given. A null changes nothing, and neither does an error.
func (p *Pool[T]) UnmarshalJSON(data []byte) error {
	var in *jsonPool[T]
	if err := json.Unmarshal(data, &in); err != nil || in == nil {
		return err
	}
	read := Pool[T]{values: make([]T, len(in.Slots)), slots: make([]slot, len(in.Slots))}
	for i, s := range in.Slots {
		read.slots[i].generation = s.Generation
		read.count += s.Generation % 2
		if s.Value == nil {
			continue
		}
		if s.Generation%2 == 0 {
			return fmt.Errorf("pool: slot %d has a value, but its generation is even, as a free slot's is", i)
		}
		read.values[i] = *s.Value
	}
	if err := read.chainFree(in.Free); err != nil {
		return err
	}
	*p = read
	return nil
}

func (p *Pool[T]) chainFree(order []uint32) error {
	listed := make([]bool, len(p.slots))
	link := &p.free
	for _, index := range order {
		if uint(index) >= uint(len(p.slots)) || listed[index] || p.slots[index].generation%2 == 1 {
			return fmt.Errorf("pool: slot %d is listed as free, but is in use, is listed twice or does not exist", index)
		}
		listed[index] = true
		*link = index + 1
		link = &p.slots[index].nextFree
	}
	return nil
}
