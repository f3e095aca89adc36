package site

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const module = "github.com/framelock-go/framelock"

// program is a main package built for the browser.
type program struct {
	wasm, zipped []byte
	loader       []byte // wasm_exec.js, which must come from the same release of Go
	at           time.Time
}

func build(ctx context.Context, main string) (*program, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("-web builds the page's wasm, and needs Go for that; install it from go.dev/dl and put it on PATH")
	}
	root, err := findSource(ctx)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "framelock-web")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	output := filepath.Join(scratch, "game.wasm")
	if _, err := goTool(ctx, root, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", output, "./"+main); err != nil {
		return nil, err
	}
	goroot, err := goTool(ctx, root, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	p := &program{at: time.Now()}
	if p.wasm, err = os.ReadFile(output); err != nil {
		return nil, err
	}
	if p.loader, err = os.ReadFile(filepath.Join(goroot, "lib", "wasm", "wasm_exec.js")); err != nil {
		return nil, err
	}
	var zipped bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&zipped, gzip.BestSpeed) // the level is valid
	_, err = zipper.Write(p.wasm)
	err = errors.Join(err, zipper.Close())
	p.zipped = zipped.Bytes()
	return p, err
}

// findSource returns the module's root: the one in use here, or the one this program was built from.
func findSource(ctx context.Context) (string, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	for _, dir := range []string{".", filepath.Dir(thisFile)} {
		if root, err := goTool(ctx, dir, "list", "-m", "-f", "{{.Dir}}", module); err == nil && root != "" {
			return root, nil
		}
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return "", errors.New("-web builds the page's wasm, and needs framelock's source for that; run it from inside a clone")
}

func goTool(ctx context.Context, dir string, args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for js/wasm: %w\n%s", args[0], err, &complaints)
	}
	return strings.TrimSpace(string(out)), nil
}
