package replay

import (
	"errors"
	"io"
	"io/fs"
)

// Refresh takes in what has been written since the file was opened, to follow a match that is still
// being recorded. Info's Last moves on, and Step goes on after io.EOF. Once Info's Cut is false, the
// recording has ended.
//
// The reader that New was given must tell its size through a method Stat or Size, as an os.File and a
// bytes.Reader do.
func (r *Replay[S, I]) Refresh() error {
	return r.do(func() error {
		size, err := sizeOf(r.src)
		if err != nil {
			return err
		}
		if err := r.file.Grow(size); err != nil {
			return err
		}
		if r.upgrade != nil {
			if err := r.upgrade.MatchCommands(r.file.Sent); err != nil {
				return err
			}
		}
		return r.repair() // that of the last frame can come after it
	})
}

func sizeOf(src io.ReaderAt) (int64, error) {
	switch src := src.(type) {
	case interface{ Stat() (fs.FileInfo, error) }:
		info, err := src.Stat()
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	case interface{ Size() int64 }:
		return src.Size(), nil
	}
	return 0, errors.New("the reader has no method Stat or Size, so Refresh cannot tell how it has grown")
}
