package save_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/save"
	"github.com/framelock-go/framelock/snapshot"
)

var create = flag.Bool("create", false, "write the golden file if it does not exist yet, for a new format")

// The game of the golden file. Like it, it never changes.
type (
	orchard struct {
		Day   int
		Trees []tree
		Sign  string
	}
	tree struct {
		Height fixedpoint.Fixed
		Fruit  uint16
	}
)

var (
	orchardGame  = match.Game[orchard, int8]{Name: "orchard/1", Step: func(o *orchard, _ *match.Tick[int8]) { o.Day++ }}
	orchardState = orchard{1234, []tree{{fixedpoint.One * 5 / 2, 300}, {fixedpoint.One, 0}}, strings.Repeat("Keep out. ", 100)}
	orchardSetup = match.Setup{Players: 3, Seed: 0x0102030405060708, Settings: "autumn", Choices: []string{"apples", "", "pears"}}
	orchardSeats = []match.Peer{7, match.OpenSeat, 200}
)

const goldenPath, signatureSize, prefixSize = "testdata/format1.save", 17, 13

func golden(t testing.TB) []byte {
	file, err := os.ReadFile(goldenPath)
	require.NoError(t, err)
	return file
}

func TestFormat1IsWrittenAndReadAsItAlwaysWas(t *testing.T) {
	rules, err := stepper.Compile(orchardGame)
	require.NoError(t, err)
	header := record.Header{Game: "orchard/1", Mode: "lockstep", Platform: "linux/amd64 go1.26.0", Setup: orchardSetup, TickRate: 30, Shape: record.ShapeOf(rules)}
	var today bytes.Buffer
	require.NoError(t, record.Save{Header: header, Frame: 1234, Players: orchardSeats, Bytes: rules.State.Append(nil, &orchardState)}.Write(&today))
	if _, err := os.Stat(goldenPath); err != nil && *create {
		require.NoError(t, os.WriteFile(goldenPath, today.Bytes(), 0o644))
	}
	codec, err := snapshot.NewCodec[orchard]()
	require.NoError(t, err)
	for _, file := range [][]byte{golden(t), today.Bytes()} {
		info, err := save.ReadInfo(file)
		require.NoError(t, err)
		assert.Equal(t, save.Info{
			Game: "orchard/1", Mode: "lockstep", Platform: "linux/amd64 go1.26.0", Setup: orchardSetup, TickRate: 30,
			Frame: 1234, Players: orchardSeats, Hash: codec.Hash(&orchardState),
		}, info)
		read, err := record.ReadSave(file)
		require.NoError(t, err)
		assert.Equal(t, codec.Append(nil, &orchardState), read.Bytes)
	}
}

func TestABadSaveSaysWhatIsWrongWithIt(t *testing.T) {
	file := golden(t)
	for n := range file {
		_, err := save.ReadInfo(file[:n])
		require.ErrorIs(t, err, save.ErrCut, "%d bytes", n)
	}
	for i := signatureSize; i < len(file); i++ {
		file[i] ^= 1 << (i % 8)
		_, err := save.ReadInfo(file)
		require.ErrorIs(t, err, save.ErrDamaged, "byte %d", i)
		file[i] ^= 1 << (i % 8)
	}
	replay, err := os.ReadFile("../replay/testdata/format1.replay")
	require.NoError(t, err)
	for says, c := range map[string]struct {
		file []byte
		is   error
	}{
		"not a framelock save": {[]byte(`{"Day": 3}`), save.ErrNotSave},
		"it is a replay":       {replay, save.ErrNotSave},
		"the newer format 2":   {slices.Concat(file[:signatureSize-2], []byte{2, 0}, file[signatureSize:]), save.ErrVersion},
		"line endings":         {bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")), save.ErrDamaged},
		"comes after the end":  {slices.Concat(file, file), save.ErrDamaged},
	} {
		_, err := save.ReadInfo(c.file)
		require.ErrorIs(t, err, c.is, says)
		require.ErrorContains(t, err, says)
	}
}

type saver func(w io.Writer) error

func (s saver) Save(w io.Writer) error { return s(w) }

func writes(text string, then error) saver {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, then)
	}
}

func TestWriteFileLeavesTheOldFileUntilTheNewIsWhole(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "slot1.save")
	holds := func(want string) {
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	require.NoError(t, save.WriteFile(path, writes("old", nil)))
	require.ErrorIs(t, save.WriteFile(path, writes("half", io.ErrShortWrite)), io.ErrShortWrite)
	holds("old")
	require.NoError(t, save.WriteFile(path, saver(func(w io.Writer) error {
		defer holds("old")
		return writes("new", nil)(w)
	})))
	holds("new")

	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, files, 1)
	require.ErrorContains(t, save.WriteFile(folder, writes("", nil)), "it is a folder")
	require.ErrorIs(t, save.WriteFile(filepath.Join(folder, "none", "a"), writes("", nil)), os.ErrNotExist)
}

// FuzzReadSave mends the checksums, so that the fuzzer gets past them.
func FuzzReadSave(f *testing.F) {
	f.Add(golden(f))
	rules, err := stepper.Compile(orchardGame)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, file []byte) {
		fuzzing.Bound(t)
		file = slices.Clone(file)
		for rest := file[min(signatureSize, len(file)):]; len(rest) >= prefixSize; {
			size := int(min(binary.LittleEndian.Uint32(rest[1:]), uint32(len(rest)-prefixSize)))
			binary.LittleEndian.PutUint32(rest[5:], crc32.ChecksumIEEE(rest[prefixSize:][:size]))
			binary.LittleEndian.PutUint32(rest[9:], crc32.ChecksumIEEE(rest[:9]))
			rest = rest[prefixSize+size:]
		}
		opened, err := record.OpenSave(file)
		if err != nil {
			return
		}
		state, err := opened.Load(opened.Keys[0], nil)
		upgrade, foreign := record.NewUpgrade(rules, &opened.Header)
		if err != nil || foreign != nil {
			return
		}
		if state, err := upgrade.State(state); err == nil {
			require.NoError(t, rules.State.Layout().Check(state))
		}
	})
}
