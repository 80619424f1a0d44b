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

// psyqlServe answers every request of the shim's.
//
//export psyqlServe
func psyqlServe(call *C.psyql_call, request C.int) {
	f := sqlfuncs.All()[call.id]
	c := &conn{db: call.db, depth: int(call.depth)}
	err := work.Guard(func() error {
		switch request {
		case C.PSYQL_EVALUATE:
			return evaluate(f, c, call)
		case C.PSYQL_SEEK:
			return seek(f, c, call)
		case C.PSYQL_FILL:
			return fill(call)
		case C.PSYQL_FORGET:
			forget(call)
			return nil
		}
		return accumulate(f, c, call, request)
	})
	switch {
	case errors.Is(err, host.ErrInterrupted):
		call.code = C.SQLITE_INTERRUPT
		call.message = C.CString(host.ErrInterrupted.Error())
	case err != nil:
		message := err.Error()
		if !strings.HasPrefix(message, f.Name+": ") {
			message = f.Name + ": " + message
		}
		call.code = cmp.Or(c.busy, C.SQLITE_ERROR)
		call.message = C.CString(strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", `\0`), "\ufffd"))
	}
}

func evaluate(f *function.Function, c *conn, call *C.psyql_call) error {
	if f.Pure != nil {
		v, err := f.Pure(values(&call.in))
		return giveOne(call, v, err)
	}
	v, err := f.Evaluate(c, owned(&call.in))
	return giveOne(call, v, err)
}

type cursor struct {
	*function.Cursor
	page host.Cells
}

func seek(f *function.Function, c *conn, call *C.psyql_call) error {
	if call.state == 0 {
		opened, err := f.Open(c, owned(&call.in), function.ColumnSet(call.used))
		if err != nil {
			return err
		}
		call.state = C.uintptr_t(cgo.NewHandle(&cursor{Cursor: opened}))
	}
	if err := cgo.Handle(call.state).Value().(*cursor).Seek(function.ColumnSet(call.keyed),
		values(&call.keys)); err != nil {
		return err
	}
	return fill(call)
}

func fill(call *C.psyql_call) error {
	c := cgo.Handle(call.state).Value().(*cursor)
	call.more = 0
	if c.Fill(&c.page) {
		call.more = 1
	}
	return give(call, &c.page)
}

func forget(call *C.psyql_call) {
	if call.state != 0 {
		cgo.Handle(call.state).Delete()
		call.state = 0
	}
}

func accumulate(f *function.Function, c *conn, call *C.psyql_call, request C.int) error {
	last := request == C.PSYQL_CONCLUDE
	var accumulator function.Accumulator
	if call.state != 0 {
		accumulator = cgo.Handle(call.state).Value().(function.Accumulator)
	} else if accumulator = f.Aggregate(); !last {
		call.state = C.uintptr_t(cgo.NewHandle(accumulator))
	}
	if last {
		forget(call)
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
	v, err := accumulator.Result(c)
	return giveOne(call, v, err)
}
