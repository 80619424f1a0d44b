//go:build !linux

package work

import "math"

// roomUnderResourceLimits finds no limit: macOS does not enforce those on memory, and Windows has none.
func roomUnderResourceLimits() float64 { return math.Inf(1) }
