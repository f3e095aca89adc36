package main

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// loadTLS returns nil for no files. A renewed certificate is used at once, since a restart would
// cut the relayed matches.
func loadTLS(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	if certFile == "" {
		return nil, nil
	}
	modified := func() (times [2]time.Time) {
		for i, file := range []string{certFile, keyFile} {
			if info, err := os.Stat(file); err == nil {
				times[i] = info.ModTime()
			}
		}
		return times
	}
	loaded := modified()
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("reading the certificate %s and its key %s: %w", certFile, keyFile, err)
	}
	var mu sync.Mutex
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if now := modified(); now != loaded {
			loaded = now
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err != nil {
				log.Warn("keeping the old certificate", "error", err)
			} else {
				certificate = renewed
			}
		}
		return new(certificate), nil
	}}, nil
}
