package database

import (
	"context"
	"os"
	"path/filepath"
)

// Owns reports whether path is, under any name, an open or attached database
// or one of its journals.
func (db *DB) Owns(path string) (bool, error) {
	// The plain PRAGMA takes no lock, so this works on a busy database.
	schemas, err := db.Texts(context.Background(), "PRAGMA database_list")
	for _, schema := range schemas {
		for _, suffix := range []string{"", "-journal", "-wal", "-shm"} {
			if file := schema[2]; file != "" && sameFile(path, file+suffix) {
				return true, nil
			}
		}
	}
	return false, err
}

// sameFile also knows two names of a file that is yet to be made.
func sameFile(a, b string) bool {
	exist := func(a, b string) bool {
		infoA, errA := os.Stat(a)
		infoB, errB := os.Stat(b)
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	return exist(a, b) || filepath.Base(a) == filepath.Base(b) && exist(filepath.Dir(a), filepath.Dir(b))
}
