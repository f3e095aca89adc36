package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/framelock-go/framelock/match"
)

const seatPrefix = "duel seat "

// keepToken returns the token in a seat file, and first makes the file if there is none.
func keepToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(text) == 0) {
		token := rand.Text()
		return token, os.WriteFile(path, []byte(seatPrefix+token+"\n"), 0o600)
	}
	if err != nil {
		return "", err
	}
	token, ok := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), seatPrefix)
	if !ok {
		return "", fmt.Errorf("%s is not a seat file; name one that does not exist yet, and it will be made", path)
	}
	return token, nil
}

// saveReport writes a desync's report under a new name, in the folder for temporary files.
func saveReport(side string, desync *match.Desync, stderr io.Writer) error {
	if len(desync.Report) == 0 {
		return nil
	}
	file, err := os.CreateTemp("", fmt.Sprintf("duel-frame-%d-*.desync", desync.Frame))
	if err == nil {
		_, err = file.Write(desync.Report)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing the desync report: %w", err)
	}
	fmt.Fprintf(stderr, "%s wrote a report; see it with: framelock replay info %s\n", side, file.Name())
	return nil
}
