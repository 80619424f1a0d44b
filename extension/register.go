//go:build !psyql_loadable

package extension

// #include "shim.h"
import "C"

import (
	"fmt"

	_ "github.com/mattn/go-sqlite3" // the driver "sqlite3", which holds the SQLite that the shim calls
)

// Register adds psyql's functions to every connection that the driver
// "sqlite3" opens from now on. Calling it again does nothing.
func Register() error {
	if code := C.psyql_register(); code != C.SQLITE_OK {
		return fmt.Errorf("psyql could not register with SQLite: error %d", code)
	}
	return nil
}
