//go:build psyql_loadable

package extension

// #cgo CFLAGS: -DPSYQL_LOADABLE -fvisibility=hidden
import "C"
