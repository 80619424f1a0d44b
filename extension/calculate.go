package extension

// #include "shim.h"
import "C"

import (
	"unsafe"

	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// These compile only while C's psyql_value is laid out as host.Value.
var (
	_ [unsafe.Sizeof(host.Null)]byte        = [C.sizeof_psyql_value]byte{}
	_ [unsafe.Offsetof(host.Null.Bits)]byte = [unsafe.Offsetof(C.psyql_value{}.bits)]byte{}
	_ [unsafe.Offsetof(host.Null.Text)]byte = [unsafe.Offsetof(C.psyql_value{}.text)]byte{}
)

// psyqlCalculate runs a pure function. A query calls it for each row, so for a numeric result it allocates
// nothing and makes no call to C.
//
//export psyqlCalculate
func psyqlCalculate(call *C.psyql_calculation) {
	f := sqlfuncs.All()[call.id]
	arguments := unsafe.Slice((*host.Value)(unsafe.Pointer(call.arguments)), call.argc)
	var result host.Value
	err := work.Guard(func() (err error) {
		result, err = f.Pure(arguments)
		return err
	})
	if err != nil {
		call.failed = 1
		result = host.Text(errorMessage(f, err))
	}
	call.result.kind = C.uint8_t(result.Kind)
	call.result.bits = C.int64_t(result.Bits)
	if result.Text != "" {
		call.result.text = C.CString(result.Text)
		call.result.length = C.intptr_t(len(result.Text))
	}
}
