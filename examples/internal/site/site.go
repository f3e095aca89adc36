// Package site builds an example's page for the browser and serves it, with the signaling server
// that its players meet on. The page loads nothing from any other host.
//
//	/                 the game's own files
//	/shared/          the scripts and the style that the games share
//	/game.wasm        the game's Go code
//	/signal           the signaling server
package site

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/framelock-go/framelock/p2p/signaling"
)

// DefaultListen keeps a page to this machine.
const DefaultListen = "127.0.0.1:8080"

//go:embed shared
var shared embed.FS

// Page is a game for the browser.
type Page struct {
	Files fs.FS  // with index.html in the folder "static"
	Main  string // the folder of the js/wasm main package, from the module's root
}

// Serve builds the page, prints its address, and serves it until the context ends.
func (p Page) Serve(ctx context.Context, listen string, stdout, stderr io.Writer) error {
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -listen, such as 127.0.0.1:0", err)
	}
	defer listener.Close()
	fmt.Fprintln(stderr, "building the game for the browser; the first time takes up to a minute")
	handler, closeSignaling, err := p.Handler(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = closeSignaling() }() // the server is going away in any case

	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	for _, address := range addresses(listener.Addr().(*net.TCPAddr)) {
		fmt.Fprintf(stdout, "open http://%s/\n", address)
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// addresses returns what to type into a browser: for ":8080", each address of this machine.
func addresses(listening *net.TCPAddr) (all []*net.TCPAddr) {
	if listening.IP.IsUnspecified() {
		own, _ := net.InterfaceAddrs() // without them, the listener's own address will do
		for _, address := range own {
			if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil {
				all = append(all, &net.TCPAddr{IP: network.IP, Port: listening.Port})
			}
		}
	}
	if len(all) == 0 {
		all = append(all, listening)
	}
	return all
}

// Handler builds the page and returns the whole site, and a function that ends its signaling server.
func (p Page) Handler(ctx context.Context) (http.Handler, func() error, error) {
	static, err := fs.Sub(p.Files, "static")
	if err != nil {
		return nil, nil, err
	}
	built, err := build(ctx, p.Main)
	if err != nil {
		return nil, nil, err
	}
	signal, err := signaling.NewServer(signaling.Config{})
	if err != nil {
		return nil, nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(static))
	mux.Handle("/shared/", http.FileServerFS(shared))
	mux.Handle("/signal", signal)
	mux.HandleFunc("/wasm_exec.js", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "wasm_exec.js", built.at, bytes.NewReader(built.loader))
	})
	mux.HandleFunc("/game.wasm", func(w http.ResponseWriter, r *http.Request) {
		body := built.wasm
		w.Header().Set("Vary", "Accept-Encoding")
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			w.Header().Set("Content-Encoding", "gzip")
			body = built.zipped
		}
		http.ServeContent(w, r, "game.wasm", built.at, bytes.NewReader(body))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' ws://"+r.Host+" wss://"+r.Host)
		w.Header().Set("Cache-Control", "no-cache") // another game may be at this address next time
		mux.ServeHTTP(w, r)
	}), signal.Close, nil
}
