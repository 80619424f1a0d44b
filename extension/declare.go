package extension

// #include "shim.h"
import "C"

import (
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/sqlfuncs/function"
)

// psyqlFunctions returns every form of every function, and then one with no name.
//
//export psyqlFunctions
func psyqlFunctions() *C.psyql_function { return declared() }

// declared is made once, and lives in C's memory for as long as the process.
var declared = sync.OnceValue(func() *C.psyql_function {
	var all []C.psyql_function
	for id, f := range sqlfuncs.All() {
		add := func(form C.int) *C.psyql_function {
			all = append(all, C.psyql_function{
				name:            C.CString(f.Name),
				id:              C.int(id),
				form:            form,
				least_arguments: C.int(f.Required()),
				most_arguments:  C.int(len(f.Arguments)),
			})
			return &all[len(all)-1]
		}
		switch {
		case f.Aggregate != nil:
			add(C.PSYQL_AGGREGATE)
		case f.Pure != nil:
			add(C.PSYQL_PURE)
		case f.Scalar != nil:
			add(C.PSYQL_SCALAR)
		}
		if f.Table != nil {
			describeTable(add(C.PSYQL_TABLE), f.Table.Columns)
		}
	}
	list := (*C.psyql_function)(C.calloc(C.size_t(len(all)+1), C.sizeof_psyql_function))
	copy(unsafe.Slice(list, len(all)), all)
	return list
})

func describeTable(f *C.psyql_function, columns []function.Column) {
	schema := make([]string, 0, len(columns)+C.PSYQL_MOST_ARGUMENTS)
	for i, column := range columns {
		schema = append(schema, `"`+column.Name+`" `+string(column.Type))
		if column.Axis != function.NoAxis {
			f.keys |= 1 << i
		}
	}
	f.schema = C.CString("CREATE TABLE x(" + strings.Join(append(schema, hiddenColumns()), ",") + ")")
	f.columns = C.int(len(columns))
}

// hiddenColumns are named so that they cannot clash with a column in a join.
var hiddenColumns = sync.OnceValue(func() string {
	names := make([]string, C.PSYQL_MOST_ARGUMENTS)
	for i := range names {
		names[i] = `"$` + strconv.Itoa(i+1) + `" HIDDEN`
	}
	return strings.Join(names, ",")
})
