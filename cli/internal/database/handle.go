package database

// The driver always opens a database for writing, which every ATTACH inherits, and offers no busy handler. So this
// file opens SQLite's handle itself, and gives it to one of the driver's connections.

/*
#include <stdint.h>
#include <stdlib.h>

typedef struct sqlite3 sqlite3;
int sqlite3_open_v2(const char *name, sqlite3 **opened, int flags, const char *vfs);
int sqlite3_close_v2(sqlite3 *);
const char *sqlite3_errmsg(sqlite3 *);
int sqlite3_busy_handler(sqlite3 *, int (*handler)(void *, int), void *argument);

int psyqlAwaitLock(void *waiter, int tries);
*/
import "C"

import (
	"errors"
	"reflect"
	"runtime/cgo"
	"unsafe"

	"github.com/mattn/go-sqlite3"
)

// The flags of sqlite3_open_v2.
const (
	openReadOnly  = 0x1
	openReadWrite = 0x2
	openCreate    = 0x4
	openURI       = 0x40
	openNoMutex   = 0x8000
)

// connect opens a database that asks waiter what to do about a lock. Call release after closing it.
func connect(name string, readOnly bool, waiter *lockWaiter) (conn *sqlite3.SQLiteConn, release func(), err error) {
	flags := C.int(openURI | openNoMutex | openReadWrite | openCreate)
	if readOnly {
		flags = openURI | openNoMutex | openReadOnly
	}
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	var handle *C.sqlite3
	if C.sqlite3_open_v2(cName, &handle, flags, nil) != 0 {
		defer C.sqlite3_close_v2(handle)
		return nil, nil, errors.New(C.GoString(C.sqlite3_errmsg(handle)))
	}
	placeholder, err := new(sqlite3.SQLiteDriver).Open(Memory)
	if err != nil {
		C.sqlite3_close_v2(handle)
		return nil, nil, err
	}
	conn = placeholder.(*sqlite3.SQLiteConn)
	field := (**C.sqlite3)(reflect.ValueOf(conn).Elem().FieldByName("db").Addr().UnsafePointer())
	C.sqlite3_close_v2(*field)
	*field = handle

	// SQLite keeps the argument, so it must be in C's memory.
	argument := (*cgo.Handle)(C.malloc(C.sizeof_uintptr_t))
	*argument = cgo.NewHandle(waiter)
	C.sqlite3_busy_handler(handle, (*[0]byte)(C.psyqlAwaitLock), unsafe.Pointer(argument))
	release = func() {
		argument.Delete()
		C.free(unsafe.Pointer(argument))
	}
	return conn, release, nil
}

// psyqlAwaitLock is the busy handler. It returns 1 to have SQLite try again.
//
//export psyqlAwaitLock
func psyqlAwaitLock(waiter unsafe.Pointer, tries C.int) C.int {
	if (*cgo.Handle)(waiter).Value().(*lockWaiter).pause(tries == 0) {
		return 1
	}
	return 0
}
