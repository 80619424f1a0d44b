package work

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// hugePage is the usual size of a huge page, in bytes.
const hugePage = 2 << 20

// MakeDense is make for a slice of which all will be written. It asks for huge pages, which spare a large table
// thousands of page faults, and misses in the translation of addresses on every pass.
func MakeDense[T any](n int) []T {
	values := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(*new(T)); size >= hugePage {
		// Go starts so large an allocation on a page. A refusal leaves ordinary pages.
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size), unix.MADV_HUGEPAGE)
	}
	return values
}
