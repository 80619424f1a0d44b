//go:build !linux

package work

// MakeDense is make for a slice of which all will be written. Only Linux gives it huge pages.
func MakeDense[T any](n int) []T { return make([]T, n) }
