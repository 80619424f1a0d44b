package extension

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"runtime/cgo"
	"unsafe"

	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// conn is the [host.Conn] of the connection that is calling.
type conn struct {
	db    *C.sqlite3
	depth int
	busy  C.int // SQLite's code if a lock stopped a statement, so that the host knows to try again
}

func (c *conn) Depth() int { return c.depth }

func (c *conn) check(code C.int) error {
	const primary = 0xff // the host may have asked for extended codes
	switch code & primary {
	case C.SQLITE_OK:
		return nil
	case C.SQLITE_INTERRUPT:
		return host.ErrInterrupted
	case C.SQLITE_BUSY:
		c.busy = code
	}
	return errors.New(C.GoString(C.psyql_message(c.db)))
}

// cString returns text that C may read during one call.
func cString(text string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00")))
}

func (c *conn) prepare(sql string) (statement *C.sqlite3_stmt, length C.int, err error) {
	err = c.check(C.psyql_prepare(c.db, cString(sql), &statement, &length))
	return statement, length, err
}

func (c *conn) Describe(sql string) (host.Statement, error) {
	statement, length, err := c.prepare(sql)
	if err != nil {
		return host.Statement{}, err
	}
	defer C.psyql_finalize(statement)
	var columns, readOnly, parameters C.int
	C.psyql_describe(statement, &columns, &readOnly, &parameters)
	described := host.Statement{ReadOnly: readOnly != 0, Parameters: int(parameters), Length: int(length)}
	for column := range columns {
		described.Columns = append(described.Columns, C.GoString(C.psyql_column_name(statement, column)))
	}
	return described, nil
}

type receiver struct {
	receive func(*host.Cells) error
	err     error
}

func (c *conn) Collect(sql string, width int, texts []string, receive func(*host.Cells) error) error {
	statement, _, err := c.prepare(sql)
	if err != nil {
		return err
	}
	defer C.psyql_finalize(statement)
	for i, text := range texts {
		if err := c.check(C.psyql_bind(statement, C.int(i+2), cString(text), C.int(len(text)))); err != nil {
			return err
		}
	}
	r := &receiver{receive: receive}
	handle := cgo.NewHandle(r)
	defer handle.Delete()
	err = c.check(C.psyql_collect(statement, C.int(width), C.uintptr_t(handle)))
	return cmp.Or(r.err, err)
}

// psyqlReceive takes a batch of rows, and returns 1 to stop the statement.
//
//export psyqlReceive
func psyqlReceive(handle C.uintptr_t, cells *C.psyql_cells) C.int {
	r := cgo.Handle(handle).Value().(*receiver)
	batch := view(cells)
	r.err = work.Guard(func() error { return r.receive(&batch) })
	if r.err != nil {
		return 1
	}
	return 0
}

func (c *conn) Exec(sql string) error { return c.check(C.psyql_exec(c.db, cString(sql))) }

// Interrupted runs a statement, since sqlite3_is_interrupted is newer than 3.40.
func (c *conn) Interrupted() bool { return errors.Is(c.Exec("SELECT 1"), host.ErrInterrupted) }
