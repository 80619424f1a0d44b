//go:build psyql_loadable

package extension

// #cgo CFLAGS: -DPSYQL_LOADABLE -fvisibility=hidden
// // Otherwise the DLL would need the compiler's own libgcc DLL, for its thread-local variables.
// #cgo windows LDFLAGS: -static
import "C"
