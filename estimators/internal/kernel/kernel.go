// Package kernel holds the vector loops that every estimator is built from,
// in plain Go and in generated assembly: AVX2 for amd64, and NEON for arm64.
//
// A table is a flat slice of rows of equal width. Every width and every vector
// length is a multiple of [Block]. The assembly checks no bounds.
package kernel

//go:generate go run -C generate . -out ../avx2_amd64.s -neon ../neon_arm64.s -stubs ../assembly.go -pkg kernel

// Block is the number of elements that the kernels handle together.
const Block = 8

// Pad rounds n up to a multiple of [Block].
func Pad(n int) int { return (n + Block - 1) / Block * Block }

// Float is the precision that a kernel works in.
type Float interface{ float32 | float64 }

// Set is one implementation of the kernels.
type Set[T Float] struct {
	// Sum sets dst to the sum of the listed rows, which are len(dst) wide, and
	// returns its largest element.
	Sum func(dst, table []T, rows []uint32) T
	// Exp sets v to exp(v − shift) and returns its sum. A block with no
	// exponent above floor is set to zero instead. The offsets of the n other
	// blocks go to live, which has room for every block.
	Exp func(v []T, shift, floor T, live []uint32) (sum T, n int)
	// Scatter adds scale·v, in the live blocks only, to each listed row, which
	// is len(v) wide.
	Scatter func(table []T, rows []uint32, v []T, scale T, live []uint32)
	// Combine adds to dst the first len(dst) elements of each listed row, times
	// that row's coefficient.
	Combine func(dst, table []T, width int, rows []uint32, coefficients []T)
	// Dots sets dst[i] to the dot product of v and the first len(v) elements of
	// the row rows[i].
	Dots func(dst, table []T, width int, rows []uint32, v []T)
	// Round sets the start of dst to src.
	Round func(dst []T, src []float64)
	// Accumulate adds the start of src to dst.
	Accumulate func(dst []float64, src []T)
	// Log replaces each element, which must be positive and normal, by its logarithm.
	Log func(v []T)
	// Logistic sets p to 1/(1 + exp(−z)) and q to 1 − p, each to full relative precision.
	Logistic func(p, q, z []T)
	// LogChance takes ℓ, the log-probability of each answer (+1 right, −1 wrong,
	// 0 none) at the matching theta under P(right) = c + (1 − c)·logistic(a·theta + d).
	// It adds weight·ℓ to acc and returns the sum of ℓ.
	LogChance func(acc, theta, answers []T, a, d, c, weight T) T
}

// Single and Double are the fastest implementations that this processor runs.
// Building with the tag purego selects the plain Go ones everywhere.
var Single, Double = fastest()

// For returns [Single] or [Double].
func For[T Float]() *Set[T] {
	if set, ok := any(&Single).(*Set[T]); ok {
		return set
	}
	return any(&Double).(*Set[T])
}

// Sequence returns the row list 0, 1, …, n − 1.
func Sequence(n int) []uint32 {
	rows := make([]uint32, n)
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}
