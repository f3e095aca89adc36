package vet

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

const library = "github.com/framelock-go/framelock/"

func isStandard(pass *analysis.Pass) bool {
	module := pass.Module
	inModule := module != nil && module.Path != "" && module.Path != "std"
	first, _, _ := strings.Cut(pass.Pkg.Path(), "/")
	return !inModule && !strings.Contains(first, ".") && first != "command-line-arguments"
}

// isLibrary reports whether a package is framelock's own, whose tests vouch for it.
func isLibrary(path string) bool {
	return strings.HasPrefix(path, library) && !strings.HasPrefix(path, library+"examples/")
}

func isFixed(t types.Type) bool { return isNamed(t, library+"fixedpoint", "Fixed") }

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && pathOf(named.Obj()) == path
}

func pathOf(obj types.Object) string {
	if obj == nil || obj.Pkg() == nil {
		return ""
	}
	return obj.Pkg().Path()
}

// shortName is a function's name within its package: Now, or Map.Range.
func shortName(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		if named, ok := types.Unalias(pointee(recv.Type())).(*types.Named); ok {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	return fn.Name()
}

func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

func among(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

// knownHazard says what is wrong with a function whose source is not searched.
func knownHazard(fn *types.Func) (k kind, found bool) {
	name, isMethod := shortName(fn), fn.Signature().Recv() != nil
	switch pathOf(fn) {
	case "math":
		return floats, !among(name, "Abs Ceil Copysign Floor Round RoundToEven Trunc Max Min Inf IsInf IsNaN NaN Signbit "+
			"Float32bits Float32frombits Float64bits Float64frombits")
	case "math/cmplx", library + "smooth":
		return floats, true
	case "time":
		return clock, among(name, "Now Since Until Sleep After AfterFunc Tick NewTimer NewTicker")
	case "math/rand", "math/rand/v2":
		if isMethod {
			return floats, among(name, "Rand.NormFloat64 Rand.ExpFloat64 Zipf.Uint64")
		}
		return randomness, !among(name, "New NewSource NewPCG NewChaCha8 NewZipf")
	case "crypto/rand", "hash/maphash":
		return randomness, true
	case "maps":
		return mapOrder, among(name, "All Keys Values")
	case "reflect":
		return mapOrder, among(name, "Value.MapKeys Value.MapRange")
	case "sync":
		if name == "WaitGroup.Go" {
			return concurrency, true
		}
		return mapOrder, name == "Map.Range"
	case "os":
		return machine, among(name, "Getenv LookupEnv Environ Getpid Hostname Open ReadFile ReadDir")
	case "runtime":
		return machine, among(name, "NumCPU GOMAXPROCS NumGoroutine ReadMemStats")
	case ebitengine, ebitengine + "/v2":
		return ebitengineHazard(name)
	case ebitengine + "/inpututil", ebitengine + "/v2/inpututil":
		return device, true
	}
	return 0, false
}

const ebitengine = "github.com/hajimehoshi/ebiten"

// ebitengineHazard knows the functions that read a device, the clock or the window. Their source shows
// only that they read a variable, which another goroutine or C code has written.
func ebitengineHazard(name string) (k kind, found bool) {
	switch {
	case among(name, "ActualFPS ActualTPS CurrentFPS CurrentTPS Tick"):
		return clock, true
	case among(name, "WindowSize WindowPosition IsFocused IsFullscreen ScreenSizeInFullscreen DeviceScaleFactor Monitor"):
		return machine, true
	case strings.Contains(name, ".") || name == "VibrateGamepad":
		return 0, false
	}
	return device, strings.Contains(name, "Gamepad") ||
		among(name, "IsKeyPressed AppendInputChars InputChars KeyName CursorPosition Wheel IsMouseButtonPressed "+
			"AppendTouchIDs TouchIDs TouchPosition DroppedFiles")
}

// makesImage reports whether a function is one of Ebitengine's that make or measure an image. Whatever
// they do inside, the result is the same everywhere, and every table of sprites is filled by them.
func makesImage(fn *types.Func) bool {
	name := shortName(fn)
	return strings.HasPrefix(pathOf(fn)+"/", ebitengine+"/") &&
		(strings.HasPrefix(name, "NewImage") || among(name, "Image.SubImage Image.Bounds Image.Size"))
}

// knownWriter reports whether a standard function changes its receiver, or else its first argument.
func knownWriter(fn *types.Func) bool {
	name, isMethod := fn.Name(), fn.Signature().Recv() != nil
	switch pathOf(fn) {
	case "math/rand", "math/rand/v2":
		return isMethod
	case "sync/atomic":
		return !strings.HasPrefix(name, "Load")
	case "sync":
		return strings.HasPrefix(shortName(fn), "Map.") && !among(name, "Load Range")
	case "bytes", "strings":
		return isMethod && (strings.HasPrefix(name, "Write") && name != "WriteTo" || name == "Reset") &&
			!strings.HasPrefix(shortName(fn), "Replacer.")
	case "container/heap":
		return !isMethod
	case "container/list":
		return !among(name, "Len Front Back Next Prev New")
	case "sort":
		return among(name, "Sort Stable Slice SliceStable Ints Strings")
	case "slices":
		return among(name, "Sort SortFunc SortStableFunc Reverse Delete DeleteFunc Compact CompactFunc Replace")
	case "maps":
		return among(name, "Copy DeleteFunc Insert")
	}
	return false
}
