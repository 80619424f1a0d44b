//go:build !psyql_loadable

package extension

/*
// The driver holds SQLite, so its symbols are found only in the final link.
#cgo linux freebsd LDFLAGS: -Wl,--unresolved-symbols=ignore-in-object-files
#cgo darwin LDFLAGS: -Wl,-undefined,dynamic_lookup
#include "shim.h"
*/
import "C"

import (
	"fmt"

	_ "github.com/mattn/go-sqlite3" // the driver "sqlite3"
)

// Register adds psyql's functions to every connection that the driver
// "sqlite3" opens from now on. Calling it again does nothing.
func Register() error {
	if code := C.psyql_register(); code != C.SQLITE_OK {
		return fmt.Errorf("psyql could not register with SQLite: error %d", code)
	}
	return nil
}
