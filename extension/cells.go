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
	if C.psyql_set(&call.out, (*C.uint8_t)(unsafe.SliceData(cells.Kinds)), (*C.int64_t)(unsafe.SliceData(cells.Bits)),
		C.size_t(cells.Len()),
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
