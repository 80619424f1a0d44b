package extension

// #include "shim.h"
import "C"

import (
	"errors"
	"runtime/cgo"
	"strings"
	"unsafe"

	"github.com/psyql/psyql/estimators/response"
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
	err := work.Guard(func() error {
		switch request {
		case C.PSYQL_EVALUATE:
			return evaluate(f, call)
		case C.PSYQL_SEEK:
			return seek(f, call)
		case C.PSYQL_FILL:
			return fill(call)
		case C.PSYQL_FORGET:
			forget(call)
			return nil
		}
		return accumulate(f, call, request == C.PSYQL_CONCLUDE)
	})
	switch {
	case errors.Is(err, host.ErrInterrupted):
		call.code, call.message = C.SQLITE_INTERRUPT, C.CString(host.ErrInterrupted.Error())
	case err != nil:
		message := err.Error()
		if !strings.HasPrefix(message, f.Name+": ") {
			message = f.Name + ": " + message
		}
		call.code, call.message = C.SQLITE_ERROR, C.CString(strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", `\0`), "\ufffd"))
	}
}

// view returns C's cells without copying them.
func view(cells *C.psyql_cells) host.Cells {
	return host.Cells{
		Kinds: unsafe.Slice((*response.Kind)(cells.kinds), cells.count),
		Bits:  unsafe.Slice((*int64)(cells.bits), cells.count),
		Text:  unsafe.Slice((*byte)(unsafe.Pointer(cells.text)), cells.text_length),
	}
}

// values returns C's cells, whose texts are valid during the request.
func values(cells *C.psyql_cells) []host.Value {
	all := view(cells)
	list := make([]host.Value, all.Len())
	for i := range list {
		list[i] = all.At(i)
	}
	return list
}

// owned returns a copy that a result, or a task left to end by itself, can keep.
func owned(cells *C.psyql_cells) []host.Value {
	list := values(cells)
	for i, v := range list {
		list[i] = host.Own(v)
	}
	return list
}

var errTooLarge = errors.New("the result is too large for the memory that is free, or is over 2 GiB")

func give(call *C.psyql_call, cells *host.Cells) error {
	if C.psyql_set(&call.out, (*C.uint8_t)(unsafe.SliceData(cells.Kinds)), (*C.int64_t)(unsafe.SliceData(cells.Bits)), C.size_t(cells.Len()),
		(*C.char)(unsafe.Pointer(unsafe.SliceData(cells.Text))), C.size_t(len(cells.Text))) != C.SQLITE_OK {
		return errTooLarge
	}
	return nil
}

func giveOne(call *C.psyql_call, v host.Value, err error) error {
	if err != nil {
		return err
	}
	var cell host.Cells
	cell.Append(v)
	return give(call, &cell)
}

func evaluate(f *function.Function, call *C.psyql_call) error {
	if f.Pure != nil {
		v, err := f.Pure(values(&call.in))
		return giveOne(call, v, err)
	}
	v, err := f.Evaluate(conn{call.db, int(call.depth)}, owned(&call.in))
	return giveOne(call, v, err)
}

type cursor struct {
	*function.Cursor
	page host.Cells
}

func seek(f *function.Function, call *C.psyql_call) error {
	if call.state == 0 {
		opened, err := f.Open(conn{call.db, int(call.depth)}, owned(&call.in), function.ColumnSet(call.used))
		if err != nil {
			return err
		}
		call.state = C.uintptr_t(cgo.NewHandle(&cursor{Cursor: opened}))
	}
	cgo.Handle(call.state).Value().(*cursor).Seek(function.ColumnSet(call.keyed), values(&call.keys))
	return fill(call)
}

func fill(call *C.psyql_call) error {
	c := cgo.Handle(call.state).Value().(*cursor)
	if call.more = 0; c.Fill(&c.page) {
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

func accumulate(f *function.Function, call *C.psyql_call, last bool) error {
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
	v, err := accumulator.Result()
	return giveOne(call, v, err)
}
