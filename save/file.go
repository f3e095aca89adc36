package save

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Saver is a session, or a replay.
type Saver interface {
	Save(w io.Writer) error
}

// WriteFile saves to a file so that a crash or a power failure at any moment leaves the old file or
// the new one, whole. After an error the old one is untouched. It waits for the disk.
//
// It writes beside the file and then renames, so a crash can leave a stray file whose name ends in
// ".tmp". A file that is there keeps its permissions, and a symbolic link is followed.
func WriteFile(path string, from Saver) error {
	if err := replace(path, from); err != nil {
		return fmt.Errorf("save: writing %s: %w", path, err)
	}
	return nil
}

func replace(path string, from Saver) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return errors.New("it is a folder, a pipe or a device")
	}
	folder := filepath.Dir(path)
	temporary := filepath.Join(folder, "save-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary) // fails once it is renamed
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions to keep
	}
	if err := errors.Join(fill(file, from), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	syncFolder(folder)
	return nil
}

func fill(file *os.File, from Saver) error {
	if err := from.Save(file); err != nil {
		return err
	}
	return file.Sync()
}

// syncFolder makes a rename last, where the system can. If it does not last, the old file is there.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
