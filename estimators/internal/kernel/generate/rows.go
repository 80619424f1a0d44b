package main

import "math"

const (
	// widestStrip vectors are enough independent sums to hide the latency of an addition.
	widestStrip = 8
	// This many blocks of scatter share one walk over the rows, and this many rows of dots one walk over the vector.
	blocksTogether = 3
	rowsTogether   = 4
)

// strips covers the first columns of a table with strips of whole blocks, the widest first. The body gets the strip's
// first column, its address in row 0 and its number of vectors.
func (k kernels) strips(columns, table integer, body func(column, strip integer, vectors int)) {
	column := k.counter()
	for vectors := widestStrip; vectors > 0; vectors -= k.vectorsPerBlock() {
		k.whileRoom(column, columns, vectors*k.lanes(), func() {
			body(column, k.address(k.at(table, column, 0)), vectors)
		})
	}
}

// rowStart returns where the row rows[i+skip] starts, in elements.
func (k kernels) rowStart(rows, i integer, skip int, width integer) integer {
	start := k.entry(rows, i, skip)
	k.multiplyBy(start, width)
	return start
}

func (k kernels) sum() {
	k.function("sum", "func(dst, table []T, rows []uint32) (largest T)")
	dst, width := k.base("dst"), k.length("dst")
	rows, count := k.base("rows"), k.length("rows")
	largest := k.load(k.constant(math.Inf(-1)))
	k.strips(width, k.base("table"), func(column, strip integer, vectors int) {
		sums := make([]vector, vectors)
		for v := range sums {
			sums[v] = k.zero()
		}
		k.loop(count, 1, func(i integer) {
			row := k.rowStart(rows, i, 0, width)
			for v, sum := range sums {
				k.apply(add, sum, sum, k.at(strip, row, v))
			}
		})
		for v, sum := range sums {
			k.store(k.at(dst, column, v), sum)
			k.apply(maximum, largest, largest, sum)
		}
	})
	k.returnFolded("largest", maximum, largest)
	k.finish()
}

func (k kernels) combine() {
	k.function("combine", "func(dst, table []T, width int, rows []uint32, coefficients []T)")
	dst := k.base("dst")
	rows, count := k.base("rows"), k.length("rows")
	coefficients := k.base("coefficients")
	width := k.parameter("width")
	k.strips(k.length("dst"), k.base("table"), func(column, strip integer, vectors int) {
		sums := make([]vector, vectors)
		for v := range sums {
			sums[v] = k.load(k.at(dst, column, v))
		}
		k.loop(count, 1, func(i integer) {
			row := k.rowStart(rows, i, 0, width)
			coefficient := k.broadcast(k.at(coefficients, i, 0))
			for v, sum := range sums {
				k.addProduct(sum, coefficient, k.at(strip, row, v))
			}
		})
		for v, sum := range sums {
			k.store(k.at(dst, column, v), sum)
		}
	})
	k.finish()
}

func (k kernels) scatter() {
	k.function("scatter", "func(table []T, rows []uint32, v []T, scale T, live []uint32)")
	table := k.base("table")
	rows, count := k.base("rows"), k.length("rows")
	v, width := k.base("v"), k.length("v")
	live, blocks := k.base("live"), k.length("live")
	scale := k.splat("scale")
	block := k.counter()
	for together := blocksTogether; together > 0; together-- {
		k.whileRoom(block, blocks, together, func() {
			strips := make([]integer, together)
			scaled := make([][]vector, together)
			for s := range strips {
				column := k.entry(live, block, s)
				for part := range k.vectorsPerBlock() {
					scaled[s] = append(scaled[s], k.result(multiply, scale, k.at(v, column, part)))
				}
				strips[s] = k.address(k.at(table, column, 0))
			}
			k.loop(count, 1, func(i integer) {
				row := k.rowStart(rows, i, 0, width)
				for s, strip := range strips {
					for part, x := range scaled[s] {
						cell := k.at(strip, row, part)
						k.store(cell, k.result(add, x, cell))
					}
				}
			})
		})
	}
	k.finish()
}

func (k kernels) dots() {
	k.function("dots", "func(dst, table []T, width int, rows []uint32, v []T)")
	table := k.base("table")
	v, columns := k.base("v"), k.length("v")
	count := k.length("rows")
	i := k.counter()
	for _, together := range []int{rowsTogether, 1} {
		k.whileRoom(i, count, together, func() {
			// Some parameters are loaded where they are used, since amd64 has too few registers to hold them all.
			rows := k.base("rows")
			width := k.parameter("width")
			starts := make([]integer, together)
			sums := make([]vector, together)
			for r := range starts {
				starts[r] = k.address(k.at(table, k.rowStart(rows, i, r, width), 0))
				sums[r] = k.zero()
			}
			k.loop(columns, k.lanes(), func(column integer) {
				x := k.load(k.at(v, column, 0))
				for r, sum := range sums {
					k.addProduct(sum, x, k.at(starts[r], column, 0))
				}
			})
			target := k.at(k.base("dst"), i, 0)
			for _, sum := range sums {
				k.storeFolded(target, add, sum)
				target.offset += k.bytes
			}
		})
	}
	k.finish()
}

func (k kernels) exp() {
	k.function("exp", "func(v []T, shift, floor T, live []uint32) (sum T, n int)")
	v := k.base("v")
	live := k.base("live")
	shift := k.splat("shift")
	threshold := k.result(add, k.splat("floor"), shift)
	// The first pass lists the live blocks and clears the others. It has no branch, since which blocks are live
	// cannot be predicted: each is written to the list, and the count moves on only for a live one.
	n := k.counter()
	k.loop(k.length("v"), blockElements, func(column integer) {
		largest := k.load(k.at(v, column, 0))
		for part := 1; part < k.vectorsPerBlock(); part++ {
			k.apply(maximum, largest, largest, k.at(v, column, part))
		}
		k.setEntry(live, n, column)
		keep := k.anyAbove(largest, threshold, n)
		for part := range k.vectorsPerBlock() {
			cell := k.at(v, column, part)
			k.store(cell, k.result(bitAnd, keep, cell))
		}
	})
	total := k.zero()
	k.loop(n, 1, func(block integer) {
		column := k.entry(live, block, 0)
		for part := range k.vectorsPerBlock() {
			cell := k.at(v, column, part)
			e := k.exponential(k.result(subtract, k.load(cell), shift))
			k.store(cell, e)
			k.apply(add, total, total, e)
		}
	})
	k.returnFolded("sum", add, total)
	k.returnInteger("n", n)
	k.finish()
}

func (k kernels) round() {
	k.function("round", "func(dst []T, src []float64)")
	dst := k.base("dst")
	src := k.base("src")
	k.loop(k.length("src"), double.lanes(), func(i integer) {
		x := k.load(double.at(src, i, 0))
		if k.precision == single {
			k.storeNarrowed(k.at(dst, i, 0), x)
		} else {
			k.store(k.at(dst, i, 0), x)
		}
	})
	k.finish()
}

func (k kernels) accumulate() {
	k.function("accumulate", "func(dst []float64, src []T)")
	dst := k.base("dst")
	src := k.base("src")
	k.loop(k.length("dst"), double.lanes(), func(i integer) {
		var x vector
		if k.precision == single {
			x = k.loadWidened(k.at(src, i, 0))
		} else {
			x = k.load(k.at(src, i, 0))
		}
		k.addDoubles(x, double.at(dst, i, 0))
		k.store(double.at(dst, i, 0), x)
	})
	k.finish()
}
