package replay_test

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

const signatureSize, prefixSize = 19, 13

var goldenFiles = []string{"format1.replay", "format1.report", "format2.replay", "format2.report"}

// blocksOf splits a file into its signature and its blocks. The last may be cut.
func blocksOf(file []byte) (parts [][]byte) {
	for size := signatureSize; len(file) > 0; {
		size = min(size, len(file))
		if parts, file = append(parts, file[:size:size]), file[size:]; len(file) >= prefixSize {
			size = prefixSize + int(min(binary.LittleEndian.Uint32(file[1:]), 1<<30))
		}
	}
	return parts
}

func claiming(kind byte, length uint32, body []byte) []byte {
	prefix := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32([]byte{kind}, length), crc32.ChecksumIEEE(body))
	return append(binary.LittleEndian.AppendUint32(prefix, crc32.ChecksumIEEE(prefix)), body...)
}

func block(kind byte, body ...byte) []byte { return claiming(kind, uint32(len(body)), body) }

func TestAFileCutAnywhereOpensUpToItsLastWholeBlock(t *testing.T) {
	file := golden(t, "format1.replay")
	parts := blocksOf(file)
	lasts := []int64{-1, -1, -1, 0, 100, 200, 300, 400, 400, 400, 450, 450, 500, 600, 620, 620}
	require.Len(t, parts, len(lasts))
	for i, part := range parts {
		for n := range part {
			cut := append(slices.Concat(parts[:i]...), part[:n]...)
			r, err := read(meadowGame, cut)
			if lasts[i] < 0 {
				require.ErrorIs(t, err, replay.ErrCut, "%d bytes", len(cut))
				continue
			}
			require.NoError(t, err, "%d bytes", len(cut))
			require.True(t, r.Info().Cut)
			require.NoError(t, r.Verify())
			require.Equal(t, lasts[i], r.Frame(), "%d bytes", len(cut))
		}
	}
	report := golden(t, "format1.report")
	for n := range report {
		if info, err := replay.ReadInfo(bytes.NewReader(report), int64(n)); err != nil || !info.Cut {
			require.ErrorIs(t, err, replay.ErrCut, "%d bytes of the report", n)
		}
	}
}

func TestZerosThatAPowerCutLeftAtTheEndAreACut(t *testing.T) {
	parts := blocksOf(golden(t, "format1.replay"))
	for _, written := range []int{0, 5, 40} {
		file := slices.Concat(slices.Concat(parts[:5]...), parts[5][:written], make([]byte, 4096))
		info := opened(t, meadowGame, file).Info()
		assert.True(t, info.Cut)
		assert.EqualValues(t, 200, info.Last)

		_, err := read(meadowGame, append(file, 1))
		assert.ErrorIs(t, err, replay.ErrDamaged)
	}
}

func TestADamagedByteIsFoundAnywhereAndItsBlockIsNamed(t *testing.T) {
	for _, name := range goldenFiles {
		file, start := golden(t, name), signatureSize
		for _, part := range blocksOf(file)[1:] {
			for i := range part {
				part[i] ^= 1 << (i % 8)
				_, err := read(meadowGame, file)
				require.ErrorIs(t, err, replay.ErrDamaged, "%s, byte %d", name, start+i)
				require.ErrorContains(t, err, fmt.Sprintf("the block at byte %d fails its checksum", start))
				part[i] ^= 1 << (i % 8)
			}
			start += len(part)
		}
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	file := golden(t, "format1.replay")
	parts := blocksOf(file)
	start, toFrame100 := slices.Concat(parts[:3]...), slices.Concat(parts[:4]...)
	then := func(blocks ...[]byte) []byte { return slices.Concat(start, slices.Concat(blocks...)) }
	start2 := slices.Concat(blocksOf(golden(t, "format2.replay"))[:3]...)
	then2 := func(blocks ...[]byte) []byte { return slices.Concat(start2, slices.Concat(blocks...)) }
	goodTo100 := fmt.Sprintf("the file's first %d bytes are good, up to frame 100", len(toFrame100))

	for name, c := range map[string]struct {
		file []byte
		is   error
		says string
	}{
		"empty":                           {nil, replay.ErrCut, "it is empty"},
		"something else":                  {[]byte("frame,player,buttons\n"), replay.ErrNotReplay, "not a framelock replay"},
		"a newer format":                  {slices.Concat(file[:17], []byte{3, 0}, file[19:]), replay.ErrVersion, "the newer format 3, and this program reads up to format 2"},
		"sent as text":                    {bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")), replay.ErrDamaged, "line endings"},
		"two files in one":                {slices.Concat(file, file), replay.ErrDamaged, "comes after the end"},
		"a block left out":                {slices.Concat(toFrame100, parts[5]), replay.ErrDamaged, goodTo100},
		"a block twice":                   {slices.Concat(toFrame100, parts[3]), replay.ErrDamaged, goodTo100},
		"an early end":                    {then(parts[len(parts)-1]), replay.ErrDamaged, "malformed 'E'"},
		"no header":                       {slices.Concat(parts[0], parts[2]), replay.ErrDamaged, "malformed 'K'"},
		"no first state":                  {slices.Concat(parts[0], parts[1], parts[3]), replay.ErrDamaged, "malformed 'F'"},
		"an unknown block":                {then(block('?')), replay.ErrDamaged, "malformed '?'"},
		"an unknown flag":                 {then(block('F', 0, 8)), replay.ErrDamaged, "malformed 'F'"},
		"a bool of 2":                     {then(block('F', 0, 1, 0b101, 1, 2)), replay.ErrDamaged, "malformed 'F'"},
		"a stranger's command":            {then(block('F', 0, 2, 1, 9, 2, 0)), replay.ErrDamaged, "malformed 'F'"},
		"an unknown command":              {then(block('F', 0, 2, 1, 10, 0, 0)), replay.ErrDamaged, "malformed 'F'"},
		"a short command":                 {then(block('F', 0, 2, 1, 8, 0, 1, 0)), replay.ErrDamaged, "malformed 'F'"},
		"a short state":                   {slices.Concat(parts[0], parts[1], block('K', 0, 1, 0)), replay.ErrDamaged, "malformed 'K'"},
		"a new block in format 1":         {then(block('M', 0)), replay.ErrDamaged, "malformed 'M'"},
		"two marks":                       {then2(block('M', 0), block('M', 0)), replay.ErrDamaged, "malformed 'M'"},
		"another mark's key":              {then2(block('M', 0), block('F', 0, 0), block('K', 1, 0, 0)), replay.ErrDamaged, "malformed 'K'"},
		"no DEFLATE":                      {then2(block('Z', 2, 0xff, 0xff)), replay.ErrDamaged, "malformed 'Z'"},
		"too many frames for their bytes": {then2(packedFrames(1000, 0)), replay.ErrDamaged, "malformed 'Z'"},
		"64 MiB in 2 bytes":               {then2(block('K', 0, 0x80, 0x80, 0x80, 0x20, 1, 3, 0)), replay.ErrDamaged, "malformed 'K'"},

		"a block of 4 GiB":   {then(claiming('F', 1<<32-1, nil)), replay.ErrDamaged, "over the limit of 83886080"},
		"a state of 4 GiB":   {slices.Concat(parts[0], parts[1], block('K', 0, 0xff, 0xff, 0xff, 0xff, 15)), replay.ErrDamaged, "malformed 'K'"},
		"a billion items":    {then(block('F', 0, 2, 0xff, 0xff, 0xff, 0xff, 3)), replay.ErrDamaged, "malformed 'F'"},
		"80 MiB that lack":   {slices.Concat(parts[0], parts[1], claiming('K', 80<<20, nil)), replay.ErrCut, "before its first state"},
		"a report with less": {record.Report{Header: headerOf(t, file)}.Append(nil), nil, "no earlier state to play from"},
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			assert.Less(t, allocatedBy(func() { _, err = read(meadowGame, c.file) }), uint64(1<<20))
			require.ErrorContains(t, err, c.says)
			if c.is != nil {
				assert.ErrorIs(t, err, c.is)
			}
		})
	}
}

// packedFrames returns a compressed block of so many empty frames, from frame 0.
func packedFrames(frames, padding int) []byte {
	body := bytes.NewBuffer(binary.AppendUvarint(nil, uint64(1+frames)))
	w, _ := flate.NewWriter(body, flate.BestSpeed)
	_, _ = w.Write(make([]byte, 1+frames))
	_ = w.Close()
	return block('Z', append(body.Bytes(), make([]byte, padding)...)...)
}

func TestABlockWithASmallLetterIsPassedOver(t *testing.T) {
	parts := blocksOf(golden(t, "format2.replay"))
	file := slices.Concat(parts[:2]...)
	for _, part := range parts[2:] {
		file = slices.Concat(file, block('x', 1, 2, 3), part)
	}
	r := opened(t, meadowGame, file)
	require.NoError(t, r.Verify())
	assert.EqualValues(t, 620, r.Frame())

	file = append(slices.Concat(parts[:3]...), packedFrames(1000, 60)...)
	assert.EqualValues(t, 1000, opened(t, meadowGame, file).Info().Last, "padding makes up for too few bytes")
}

func TestALargeStateOfManyPartsForEachByteIsRefusedUnread(t *testing.T) {
	layout, err := plan.ParseLayout("[]" + strings.Repeat("[1]", 98) + "bool")
	require.NoError(t, err)
	report := record.Report{Header: record.Header{TickRate: 60, Setup: match.Setup{Players: 1}, Shape: record.Shape{State: layout}}}
	parts := blocksOf(report.Append(nil))
	for size, want := range map[uint64]error{100_000: nil, 1 << 20: replay.ErrDamaged} {
		parts[3] = block('S', binary.AppendUvarint([]byte{0, 0, 1}, size)...)
		file := slices.Concat(parts...)
		_, err := replay.ReadInfo(bytes.NewReader(file), int64(len(file)))
		require.ErrorIs(t, err, want, "%d bytes", size)
	}
}

func headerOf(t *testing.T, file []byte) record.Header {
	f, err := record.Open(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return f.Header
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func openAs[S, I any](file []byte, name string, commands ...any) error {
	_, err := read(match.Game[S, I]{Name: name, Commands: commands, Step: func(*S, *match.Tick[I]) {}}, file)
	return err
}

func TestAnotherGameOrLayoutIsNamed(t *testing.T) {
	file := golden(t, "format1.replay")
	err := openAs[meadow, crook](file, "meadow/2", say{}, shear{})
	require.ErrorIs(t, err, replay.ErrGame)
	require.EqualError(t, err, `replay: another game: the file is of "meadow/1", and this is "meadow/2"`)

	type wider struct {
		Day   int
		Sheep [3]sheep
	}
	longer := func() any {
		type say struct{ Text, To string }
		return say{}
	}()
	for want, err := range map[string]error{
		`wider.Said was removed, wider.Sheep was [2]struct and is now [3]struct`: openAs[wider, crook](file, "meadow/1", say{}, shear{}),
		`input.Push was int8 and is now int16`:                                   openAs[meadow, struct{ Push int16 }](file, "meadow/1", say{}, shear{}),
		`Game.Commands[0] is "say" in the file`:                                  openAs[meadow, crook](file, "meadow/1", shear{}, say{}),
		`Game.Commands[1] is "shear" in the file`:                                openAs[meadow, crook](file, "meadow/1", say{}),
		`another layout: say.To was added`:                                       openAs[meadow, crook](file, "meadow/1", longer, shear{}),
	} {
		require.ErrorIs(t, err, replay.ErrLayout)
		require.ErrorContains(t, err, want)
	}
	require.NoError(t, openAs[meadow, crook](file, "meadow/1", say{}, shear{}, crook{}), "a command may be added")
}

func TestAFileThatShrinksWhileOpenIsAnErrorAndNotTheEnd(t *testing.T) {
	file := golden(t, "format1.replay")
	src := bytes.NewReader(file)
	r, err := replay.New(meadowGame, src, src.Size())
	require.NoError(t, err)
	src.Reset(slices.Concat(blocksOf(file)[:4]...))
	for err == nil {
		_, err = r.Step()
	}
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.EqualValues(t, 100, r.Frame())
}

// FuzzOpen mends the checksums, so that the fuzzer gets past them to the blocks, the layouts and the
// states.
func FuzzOpen(f *testing.F) {
	for _, name := range goldenFiles {
		f.Add(golden(f, name))
	}
	f.Add(golden(f, "format2-graph.replay"))
	f.Add(slices.Concat(blocksOf(golden(f, goldenFiles[0]))[:3]...))
	f.Fuzz(func(t *testing.T, file []byte) {
		fuzzing.Bound(t)
		parts := blocksOf(file)
		for i, part := range parts {
			if i > 0 && len(part) >= prefixSize {
				parts[i] = block(part[0], part[prefixSize:]...)
			}
		}
		file = slices.Concat(parts...)
		var opened *record.File
		var err error
		allocated := allocatedBy(func() { opened, err = record.Open(bytes.NewReader(file), int64(len(file))) })
		require.Less(t, allocated, uint64(8<<20+1000*len(file)))
		if err != nil || len(opened.Keys) == 0 {
			return
		}
		cursor := opened.From(opened.Keys[0])
		for err == nil {
			err = cursor.Next()
		}
		require.Same(t, io.EOF, err, "what Open took, a cursor reads")
		require.Equal(t, opened.Last, cursor.Frame)
		printStates(t, opened)

		if r, err := migrated(pastureGame(1), file); err == nil {
			_ = r.Verify() // it may fail in any way but a panic of ours
		}
		if r, err := read(meadowGame, file); err == nil && opened.Setup.Players == 2 {
			for _, err := range []error{r.Verify(), r.SeekTo(opened.Last), r.SeekTo(opened.First)} {
				require.True(t, err == nil || errors.Is(err, replay.ErrDamaged) || errors.As(err, new(*replay.DivergedError)), "%v", err)
			}
		}
	})
}

func printStates(t *testing.T, file *record.File) {
	var previous []byte
	for _, key := range file.Keys[:min(len(file.Keys), 4)] {
		state, err := file.Load(key, nil)
		if err != nil || len(state) > 1<<16 {
			return
		}
		var text strings.Builder
		out := bufio.NewWriter(&text)
		file.State.WriteJSON(out, state, false)
		require.NoError(t, out.Flush())
		require.True(t, json.Valid([]byte(text.String())), text.String())
		require.False(t, strings.ContainsFunc(text.String(), unicode.IsControl))
		if previous != nil {
			differences, err := file.State.Diff(previous, state, 1)
			require.NoError(t, err)
			require.Equal(t, bytes.Equal(previous, state), len(differences) == 0)
		}
		previous = state
	}
}
