package extension

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"runtime/cgo"
	"strings"

	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// psyqlServe answers the shim's requests for tables, scalars and aggregates.
//
//export psyqlServe
func psyqlServe(call *C.psyql_call, request C.int) {
	f := sqlfuncs.All()[call.id]
	err := work.Guard(func() error {
		switch request {
		case C.PSYQL_EVALUATE:
			return evaluate(f, call)
		case C.PSYQL_SEEK:
			return seek(f, call)
		case C.PSYQL_FILL:
			return cgo.Handle(call.state).Value().(*cursor).fill(call)
		case C.PSYQL_FORGET:
			forget(call)
			return nil
		}
		return accumulate(f, call, request)
	})
	if err == nil {
		return
	}
	if errors.Is(err, host.ErrInterrupted) {
		call.code = C.SQLITE_INTERRUPT
		call.message = C.CString(host.ErrInterrupted.Error())
		return
	}
	call.code = cmp.Or(call.code, C.SQLITE_ERROR)
	call.message = C.CString(errorMessage(f, err))
}

// errorMessage names the function, and is valid UTF-8 with no NUL, whatever text of the user's it quotes.
func errorMessage(f *function.Function, err error) string {
	message := err.Error()
	if !strings.HasPrefix(message, f.Name+": ") {
		message = f.Name + ": " + message
	}
	return strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", `\0`), "\ufffd")
}

func newConn(call *C.psyql_call) *conn {
	return &conn{db: call.db, depth: int(call.depth)}
}

func evaluate(f *function.Function, call *C.psyql_call) error {
	c := newConn(call)
	v, err := f.Evaluate(c, copyValues(&call.in))
	if err != nil {
		call.code = c.busy
		return err
	}
	return setValue(call, v)
}

// cursor is an open table function. Its buffers are reused, since a join searches it for each row.
type cursor struct {
	*function.Cursor
	page host.Cells
}

// seek runs the function unless the call already holds its result, and gives the first page of a search.
func seek(f *function.Function, call *C.psyql_call) error {
	if call.state == 0 {
		c := newConn(call)
		opened, err := f.Open(c, copyValues(&call.in), function.ColumnSet(call.used))
		if err != nil {
			call.code = c.busy
			return err
		}
		call.state = C.uintptr_t(cgo.NewHandle(&cursor{Cursor: opened}))
	}
	c := cgo.Handle(call.state).Value().(*cursor)
	keys := view(&call.keys)
	if err := c.Seek(function.ColumnSet(call.keyed), &keys); err != nil {
		return err
	}
	return c.fill(call)
}

func (c *cursor) fill(call *C.psyql_call) error {
	more := c.Fill(&c.page)
	call.more = 0
	if more {
		call.more = 1
	}
	call.found = C.size_t(c.page.Len())
	c.ReadAhead(&c.page)
	return setResult(call, &c.page)
}

func forget(call *C.psyql_call) {
	if call.state != 0 {
		cgo.Handle(call.state).Delete()
		call.state = 0
	}
}

// accumulate adds the waiting rows to an aggregate, drops those that left its window, and gives its value
// unless the request is only to accumulate.
func accumulate(f *function.Function, call *C.psyql_call, request C.int) error {
	var accumulator function.Accumulator
	if call.state == 0 {
		accumulator = f.Aggregate()
	} else {
		accumulator = cgo.Handle(call.state).Value().(function.Accumulator)
	}
	if request == C.PSYQL_CONCLUDE {
		forget(call)
	} else if call.state == 0 {
		call.state = C.uintptr_t(cgo.NewHandle(accumulator))
	}
	if rows := view(&call.in); rows.Len() > 0 {
		if err := accumulator.Add(&rows, int(call.width)); err != nil {
			return err
		}
	}
	for range call.dropped {
		accumulator.DropOldest()
	}
	if request == C.PSYQL_ACCUMULATE {
		return nil
	}
	v, err := accumulator.Result(newConn(call))
	if err != nil {
		return err
	}
	return setValue(call, v)
}
