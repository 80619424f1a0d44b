package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/psyql/psyql/cli/internal/temporary"
)

// openRereadable opens a file. A pipe, which can be read only once, is copied
// to a temporary file that release removes.
func openRereadable(ctx context.Context, path string) (file *os.File, release func(), err error) {
	original, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	closeOriginal := func() { _ = original.Close() } // it was only read
	info, err := original.Stat()
	if err == nil && info.Mode().IsRegular() {
		return original, closeOriginal, nil
	}
	defer closeOriginal()
	if err != nil {
		return nil, nil, err
	} else if info.IsDir() {
		return nil, nil, fmt.Errorf("%s is a folder: name a file in it", path)
	}

	var spool *os.File
	err = temporary.Create(func() (string, error) {
		spool, err = os.CreateTemp("", "psyql-import-")
		if err != nil {
			return "", err
		}
		return spool.Name(), nil
	})
	if err != nil {
		return nil, nil, err
	}
	release = func() { _ = errors.Join(spool.Close(), temporary.Remove(spool.Name())) }
	defer context.AfterFunc(ctx, closeOriginal)() // ends a read that is waiting
	if _, err := io.Copy(spool, original); err != nil {
		release()
		return nil, nil, err
	}
	return spool, release, nil
}
