package record

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/match"
)

// Header is all that is known of a match before its first frame.
type Header struct {
	Game, Mode          string
	Platform            string // of the writer; if empty, it is written as [Platform] gives it
	Setup               match.Setup
	TickRate, HashEvery int
	Loaded              bool   // the first state was saved or sent, and need not be what Init leaves
	Floats              string // how the writer computes with floats; empty if the game has none

	Shape
}

// Check returns an error if a reader would refuse a file with this header.
func (h *Header) Check() error {
	if size := len(h.Setup.Settings); size > match.MaxSettings {
		return fmt.Errorf("the settings are %d bytes, over a file's limit of %d", size, match.MaxSettings)
	}
	bare := *h
	bare.Setup.Settings, bare.Setup.Choices = "", nil
	if size := len(bare.append(nil)); size > maxHeader {
		return fmt.Errorf("the game's name and the layouts of its types are %d bytes, over a file's limit of %d", size, maxHeader)
	}
	layouts := []codec.Layout{h.State, h.Input}
	for _, command := range h.Commands {
		layouts = append(layouts, command)
	}
	for _, layout := range layouts {
		if _, err := codec.ParseLayout(layout.String()); err != nil {
			return fmt.Errorf("a type of the game nests too deeply for a file: %.80s", layout)
		}
	}
	if size, fixed := h.State.FixedSize(); fixed && size > stateLimit(h.State) {
		return fmt.Errorf("the state is %d bytes, over a file's limit of %d", size, stateLimit(h.State))
	}
	return nil
}

func (h *Header) append(dst []byte) []byte {
	platform := h.Platform
	if platform == "" {
		platform = Platform()
	}
	for _, text := range []string{h.Game, h.Mode, platform, h.Setup.Settings} {
		dst = field.AppendBytes(dst, text)
	}
	dst = field.AppendBool(binary.LittleEndian.AppendUint64(dst, h.Setup.Seed), h.Loaded)
	for _, count := range []int{h.TickRate, max(h.HashEvery, 1), h.Setup.Players, len(h.Setup.Choices)} {
		dst = field.AppendCount(dst, count)
	}
	for _, choice := range h.Setup.Choices {
		dst = field.AppendBytes(dst, choice)
	}
	dst = field.AppendBytes(field.AppendBytes(dst, h.State.String()), h.Input.String())
	dst = field.AppendCount(dst, len(h.Commands))
	for i, layout := range h.Commands {
		dst = field.AppendBytes(field.AppendBytes(dst, h.CommandNames[i]), layout.String())
	}
	return field.AppendBytes(dst, h.Floats)
}

func (h *Header) read(r *field.Reader, format1 bool) {
	h.Game, h.Mode, h.Platform = r.Text(maxHeader), r.Text(maxHeader), r.Text(maxHeader)
	h.Setup.Settings = r.Text(match.MaxSettings)
	h.Setup.Seed, h.Loaded = r.Uint64(), r.Bool()
	h.TickRate, h.HashEvery, h.Setup.Players = r.Int(match.MaxTickRate), r.Int(maxHashEvery), r.Int(match.MaxPlayers)
	for range r.Int(h.Setup.Players) {
		h.Setup.Choices = append(h.Setup.Choices, r.Text(match.MaxChoice))
	}
	if r.Len() > maxHeader {
		r.Fail()
	}
	h.State, h.Input = readLayout(r, codec.ParseLayout), readLayout(r, plan.ParseLayout)
	for n := r.Int(maxHeader); n > 0 && r.OK(); n-- {
		h.CommandNames, h.Commands = append(h.CommandNames, r.Text(maxHeader)), append(h.Commands, readLayout(r, plan.ParseLayout))
	}
	if !format1 {
		h.Floats = r.Text(maxHeader)
	}
	if size, fixed := h.Input.FixedSize(); !fixed || size > match.MaxInput || min(h.TickRate, h.HashEvery, h.Setup.Players) == 0 {
		r.Fail()
	}
}

func readLayout[Layout any](r *field.Reader, parse func(string) (Layout, error)) Layout {
	layout, err := parse(r.Text(maxHeader))
	if err != nil {
		r.Fail()
	}
	return layout
}

// Platform describes this program's processor and build, as in
// "linux/amd64 go1.26.0 example.com/game@v1.2.0".
func Platform() string { return platform() }

var platform = sync.OnceValue(func() string {
	words := []string{runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Path != "" {
		// In a checkout, the go command puts the commit and "+dirty" in the version.
		words = append(words, build.Main.Path+"@"+build.Main.Version)
	}
	return strings.Join(words, " ")
})
