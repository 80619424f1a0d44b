package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// strips covers n columns with strips of up to eight vectors, which are enough
// independent sums to hide the latency of an addition.
func (p *precision) strips(n op, table reg.Register, body func(q, strip reg.Register, vectors int)) {
	q := counter()
	for vectors := 8; vectors > 0; vectors -= p.vectorsPerBlock() {
		whileRoom(q, n, vectors*p.lanes(), func() {
			strip := build.GP64()
			build.LEAQ(p.at(table, q, 0), strip)
			body(q, strip, vectors)
		})
	}
}

func (p *precision) sum() {
	p.function("sum", "func(dst, table []T, rows []uint32) T")
	dst, width, rows, count := base("dst"), length("dst"), base("rows"), length("rows")
	top := load(p.constant(math.Inf(-1)))
	p.strips(width, base("table"), func(q, strip reg.Register, vectors int) {
		sums := make([]vector, vectors)
		for v := range sums {
			sums[v] = zero()
		}
		loop(count, 1, func(i reg.GPVirtual) {
			row := rowOffset(rows, i, 0, width)
			for v, s := range sums {
				p.add(p.at(strip, row, v), s, s)
			}
		})
		for v, s := range sums {
			build.VMOVUPS(s, p.at(dst, q, v))
			p.max(s, top, top)
		}
	})
	p.reduce(p.max, top, address(build.ReturnIndex(0)))
	finish()
}

func (p *precision) combine() {
	p.function("combine", "func(dst, table []T, width int, rows []uint32, coefficients []T)")
	dst, rows, count, coefficients := base("dst"), base("rows"), length("rows"), base("coefficients")
	width := build.Load(build.Param("width"), build.GP64())
	p.strips(length("dst"), base("table"), func(q, strip reg.Register, vectors int) {
		sums := make([]vector, vectors)
		for v := range sums {
			sums[v] = load(p.at(dst, q, v))
		}
		loop(count, 1, func(i reg.GPVirtual) {
			row, coefficient := rowOffset(rows, i, 0, width), build.YMM()
			p.broadcast(p.at(coefficients, i, 0), coefficient)
			for v, s := range sums {
				p.fma231(p.at(strip, row, v), coefficient, s)
			}
		})
		for v, s := range sums {
			build.VMOVUPS(s, p.at(dst, q, v))
		}
	})
	finish()
}

func (p *precision) scatter() {
	p.function("scatter", "func(table []T, rows []uint32, v []T, scale T, live []uint32)")
	table, rows, count, v, width, live := base("table"), base("rows"), length("rows"), base("v"), length("v"), base("live")
	scale := p.splat("scale")
	// Several blocks share one walk over the rows.
	b, blocks := counter(), length("live")
	for together := 3; together > 0; together-- {
		whileRoom(b, blocks, together, func() {
			strips, scaled := make([]reg.Register, together), []vector{}
			for s := range strips {
				q := element(live, b, s)
				for k := range p.vectorsPerBlock() {
					scaled = append(scaled, build.YMM())
					p.mul(p.at(v, q, k), scale, scaled[len(scaled)-1])
				}
				build.LEAQ(p.at(table, q, 0), q)
				strips[s] = q
			}
			loop(count, 1, func(i reg.GPVirtual) {
				row := rowOffset(rows, i, 0, width)
				for k, x := range scaled {
					cell, total := p.at(strips[k/p.vectorsPerBlock()], row, k%p.vectorsPerBlock()), build.YMM()
					p.add(cell, x, total)
					build.VMOVUPS(total, cell)
				}
			})
		})
	}
	finish()
}

func (p *precision) dots() {
	p.function("dots", "func(dst, table []T, width int, rows []uint32, v []T)")
	dst, table, rows, v, n := base("dst"), base("table"), base("rows"), base("v"), length("v")
	width, count, i := address(build.Param("width")), address(build.Param("rows").Len()), counter()
	for _, together := range []int{4, 1} {
		whileRoom(i, count, together, func() {
			starts, sums := make([]reg.Register, together), make([]vector, together)
			for r := range starts {
				starts[r], sums[r] = rowOffset(rows, i, r, width), zero()
				build.LEAQ(p.at(table, starts[r], 0), starts[r])
			}
			loop(n, p.lanes(), func(q reg.GPVirtual) {
				x := load(p.at(v, q, 0))
				for r, s := range sums {
					p.fma231(p.at(starts[r], q, 0), x, s)
				}
			})
			for r, s := range sums {
				p.reduce(p.add, s, p.at(dst, i, 0).Offset(r*p.bytes))
			}
		})
	}
	finish()
}

func (p *precision) exp() {
	p.function("exp", "func(v []T, shift, floor T, live []uint32) (sum T, n int)")
	v, live, shift, threshold := base("v"), base("live"), p.splat("shift"), p.splat("floor")
	p.add(shift, threshold, threshold)
	// The first pass lists the live blocks and clears the others, with no
	// branch, since which are live cannot be predicted.
	n, nothing := counter(), zero()
	loop(length("v"), blockElements, func(q reg.GPVirtual) {
		largest, above := load(p.at(v, q, 0)), build.YMM()
		for k := 1; k < p.vectorsPerBlock(); k++ {
			p.max(p.at(v, q, k), largest, largest)
		}
		p.compare(operand.U8(greaterThan), threshold, largest, above)
		mask := build.GP32()
		build.VMOVMSKPS(above, mask)
		build.MOVL(q.As32(), operand.Mem{Base: live, Index: n, Scale: 4})
		build.NEGL(mask)
		build.ADCQ(operand.U8(0), n)
		build.VMOVD(mask, above.AsX())
		build.VPBROADCASTD(above.AsX(), above)
		build.VPCMPGTD(above, nothing, above)
		for k := range p.vectorsPerBlock() {
			p.and(p.at(v, q, k), above, largest)
			build.VMOVUPS(largest, p.at(v, q, k))
		}
	})
	total := zero()
	loop(n, 1, func(b reg.GPVirtual) {
		q := element(live, b, 0)
		for k := range p.vectorsPerBlock() {
			x := load(p.at(v, q, k))
			p.sub(shift, x, x)
			e := p.exponential(x)
			build.VMOVUPS(e, p.at(v, q, k))
			p.add(e, total, total)
		}
	})
	p.reduce(p.add, total, address(build.Return("sum")))
	build.Store(n, build.Return("n"))
	finish()
}

// greaterThan is the predicate GT_OQ of VCMPPS.
const greaterThan = 0x1e
