package play

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// KeepToken returns the token in a game's seat file, and first makes the file if there is none.
// With no path there is no token.
func KeepToken(game, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	prefix := game + " seat "
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(text) == 0) {
		token := rand.Text()
		return token, os.WriteFile(path, []byte(prefix+token+"\n"), 0o600)
	}
	if err != nil {
		return "", err
	}
	token, ok := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), prefix)
	if !ok {
		return "", fmt.Errorf("%s is not a seat file; name one that does not exist yet, and it will be made", path)
	}
	return token, nil
}
