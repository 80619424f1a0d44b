package extension

// #include "shim.h"
import "C"

import (
	"errors"
	"unsafe"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// view returns C's cells without copying them.
func view(cells *C.psyql_cells) host.Cells {
	return host.Cells{
		Kinds: unsafe.Slice((*response.Kind)(cells.kinds), cells.count),
		Bits:  unsafe.Slice((*int64)(cells.bits), cells.count),
		Text:  unsafe.Slice((*byte)(unsafe.Pointer(cells.text)), cells.text_length),
	}
}

// copyValues returns values that a result, or a task left to end by itself, can keep.
func copyValues(cells *C.psyql_cells) []host.Value {
	all := view(cells)
	list := make([]host.Value, all.Len())
	for i := range list {
		list[i] = host.Own(all.At(i))
	}
	return list
}

var errTooLarge = errors.New("the result is too large for the memory that is free, or is over 2 GiB")

// setResult copies cells to the call's output. It calls C only when the output must grow.
func setResult(call *C.psyql_call, cells *host.Cells) error {
	out := &call.out
	count := C.size_t(cells.Len())
	textLength := C.size_t(len(cells.Text))
	if count > out.capacity || textLength > out.text_capacity {
		if C.psyql_reserve(out, count, textLength) != C.SQLITE_OK {
			return errTooLarge
		}
	}
	out.count = count
	out.text_length = textLength
	target := view(out)
	copy(target.Kinds, cells.Kinds)
	copy(target.Bits, cells.Bits)
	copy(target.Text, cells.Text)
	return nil
}

// setValue is setResult for a single value.
func setValue(call *C.psyql_call, v host.Value) error {
	bits := v.Bits
	if v.Kind >= response.Text {
		bits = int64(len(v.Text))
	}
	return setResult(call, &host.Cells{
		Kinds: []response.Kind{v.Kind},
		Bits:  []int64{bits},
		Text:  unsafe.Slice(unsafe.StringData(v.Text), len(v.Text)),
	})
}
