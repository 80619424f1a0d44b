package main

// vectorBytes is the size of a vector: one register in AVX2, and a pair in NEON. Both processors therefore add in the
// same order, and give the same bits.
const vectorBytes = 32

// The operands. Registers are virtual, and each machine gives them real ones.
type (
	// integer is a register that holds a count, an index or an address.
	integer int
	// vector is a register of several elements, its lanes.
	vector int
	// memory is the address base + index·scale + offset, in bytes.
	memory struct {
		base, index   integer
		scale, offset int
	}
	// pattern is a vector of constants, with these bits in every lane.
	pattern uint64
	// source is a vector, a memory or a pattern.
	source any
)

// operation works on each lane by itself.
type operation int

const (
	add operation = iota
	subtract
	multiply
	divide
	maximum
	minimum
	bitAnd
	bitOr
	addBits // adds the lanes as integers
)

// machine emits one processor's instructions, in one precision. Names are those of parameters and results.
type machine interface {
	// function starts a function, whose signature writes T for the element type, and finish ends it.
	function(name, signature string)
	finish()

	base(name string) integer   // of a slice
	length(name string) integer // of a slice
	parameter(name string) integer
	counter() integer // starts at 0
	returnInteger(name string, value integer)
	// entry loads list[i+skip] of a []uint32, and setEntry stores list[i].
	entry(list, i integer, skip int) integer
	setEntry(list, i, value integer)
	multiplyBy(value, factor integer)
	// address returns base + index·scale.
	address(m memory) integer

	// loop emits `for i := 0; i < end; i += step { body(i) }`.
	loop(end integer, step int, body func(i integer))
	// whileRoom emits `for ; i+step <= end; i += step { body() }`.
	whileRoom(i, end integer, step int, body func())

	newVector() vector
	zero() vector
	load(from source) vector
	store(to memory, v vector)
	// splat and broadcast put a scalar parameter, or one element, in every lane.
	splat(name string) vector
	broadcast(from memory) vector
	// apply sets result to a ∘ b.
	apply(op operation, result, a vector, b source)
	// addProduct and subtractProduct add a·b to the total, or take it away, with one rounding.
	addProduct(total, a vector, b source)
	subtractProduct(total, a vector, b source)
	// multiplyAdd returns a·b + c, with one rounding. It may overwrite a.
	multiplyAdd(a, b vector, c source) vector
	// shiftBits shifts each lane to the left, or to the right by a negative count.
	shiftBits(v vector, count int) vector
	// anyAbove returns all ones, and adds 1 to count, if a lane of v is above the threshold. Otherwise it returns 0.
	anyAbove(v, threshold vector, count integer) vector
	// storeFolded and returnFolded combine the lanes of v, which they overwrite, into one element.
	storeFolded(to memory, op operation, v vector)
	returnFolded(name string, op operation, v vector)
	// loadWidened reads four float32 as a vector of float64, and storeNarrowed writes such a vector as four float32.
	loadWidened(from memory) vector
	storeNarrowed(to memory, v vector)
	// addDoubles adds to the total in lanes of float64, whatever the precision.
	addDoubles(total vector, b source)
}
