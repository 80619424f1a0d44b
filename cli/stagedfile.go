package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/temporary"
)

// stagedFile is written beside its path and renamed when it is whole, so that
// a failure leaves an older file of that name alone.
type stagedFile struct {
	*os.File
	path string // empty if File is a device or a pipe, which is written in place
}

func stageFile(db *database.DB, path string) (*stagedFile, error) {
	if err := refuseDatabase(db, path); err != nil {
		return nil, err
	}
	permissions := fs.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		// Opening the old file also shows whether the user may write to it.
		old, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		isStream := strings.HasPrefix(path, "/dev/std") // even where it leads to a file
		if err != nil || isStream || !info.Mode().IsRegular() {
			return &stagedFile{File: old}, err
		}
		permissions = info.Mode().Perm()
		path, err = filepath.EvalSymlinks(path)
		err = errors.Join(err, old.Close())
		if err != nil {
			return nil, err
		}
	}
	staged := &stagedFile{path: path}
	err := temporary.Create(func() (name string, err error) {
		name = fmt.Sprintf("%s.%08x.tmp", path, rand.Uint32())
		staged.File, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
		return name, err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return staged, nil
}

// finish puts the file in place, or drops it if writing it failed.
func (f *stagedFile) finish(db *database.DB, failure error) error {
	err := errors.Join(failure, f.Close())
	if f.path == "" {
		return err
	}
	if err == nil {
		err = refuseDatabase(db, f.path) // it may have been opened or attached since
	}
	if err == nil {
		err = os.Rename(f.Name(), f.path)
	}
	return errors.Join(err, temporary.Remove(f.Name()))
}

// refuseDatabase guards reading too: on POSIX, closing any handle to the
// database's file would drop SQLite's locks on it.
func refuseDatabase(db *database.DB, path string) error {
	owned, err := db.Owns(path)
	if owned {
		return fmt.Errorf("%s belongs to the open database: name another file", path)
	}
	return err
}
