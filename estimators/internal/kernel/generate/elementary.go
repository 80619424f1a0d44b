package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// horner returns Σ coefficient(k)·xᵏ for k up to degree.
func (p *precision) horner(x vector, degree int, coefficient func(k float64) float64) vector {
	y := load(p.constant(coefficient(float64(degree))))
	for k := degree - 1; k >= 0; k-- {
		p.fma213(p.constant(coefficient(float64(k))), x, y)
	}
	return y
}

// exponential returns exp(x) = 2ⁿ·exp(r), where x = n·ln 2 + r, by the Taylor
// series in r. It overwrites x.
func (p *precision) exponential(x vector) vector {
	p.max(p.constant(-p.exponentLimit), x, x)
	// Adding this rounds to a whole number, which lands in the low bits.
	rounder := p.constant(1.5 * math.Ldexp(1, p.mantissaBits))
	bits, n := load(rounder), build.YMM()
	p.fma231(p.constant(math.Log2E), x, bits)
	p.sub(rounder, bits, n)
	const ln2High = 355.0 / 512 // few bits, so that n·ln2High is exact
	p.fnma231(p.constant(ln2High), n, x)
	p.fnma231(p.constant(math.Ln2-ln2High), n, x)
	y := p.horner(x, p.expDegree, func(k float64) float64 { return 1 / math.Round(math.Gamma(k+1)) })
	p.shiftLeft(operand.U8(p.mantissaBits), bits, bits)
	p.addInt(bits, y, y)
	return y
}

// logarithm returns ln x = n·ln 2 + 2·atanh((m − 1)/(m + 1)), where x = 2ⁿ·m and
// m is within a factor √2 of 1. It overwrites x.
func (p *precision) logarithm(x vector) vector {
	one, lowest := p.bitsOf(1), p.bitsOf(math.Sqrt(0.5))
	n, s := build.YMM(), build.YMM()
	p.addInt(p.pattern(one-lowest), x, x)
	p.shiftDown(operand.U8(p.mantissaBits), x, n)
	carrier := math.Ldexp(1, p.mantissaBits) // its low bits hold a whole number
	p.or(p.constant(carrier), n, n)
	p.sub(p.constant(carrier+float64(one>>p.mantissaBits)), n, n)
	p.and(p.pattern(1<<p.mantissaBits-1), x, x)
	p.addInt(p.pattern(lowest), x, x)
	p.sub(p.constant(1), x, s)
	p.add(p.constant(1), x, x)
	p.div(x, s, s)
	p.mul(s, s, x)
	y := p.horner(x, p.logTerms, func(k float64) float64 { return 2 / (2*k + 1) })
	p.mul(s, y, y)
	p.fma231(p.constant(math.Ln2), n, y)
	return y
}

// oddsAgainst returns exp(−z) and 1 + exp(−z).
func (p *precision) oddsAgainst(z op) (odds, plusOne vector) {
	x := zero()
	p.sub(z, x, x)
	p.min(p.constant(p.exponentLimit), x, x)
	odds, plusOne = p.exponential(x), build.YMM()
	p.add(p.constant(1), odds, plusOne)
	return odds, plusOne
}

func (p *precision) log() {
	p.function("log", "func(v []T)")
	v := base("v")
	loop(length("v"), p.lanes(), func(i reg.GPVirtual) {
		build.VMOVUPS(p.logarithm(load(p.at(v, i, 0))), p.at(v, i, 0))
	})
	finish()
}

func (p *precision) logistic() {
	p.function("logistic", "func(p, q, z []T)")
	right, wrong, z, one := base("p"), base("q"), base("z"), load(p.constant(1))
	loop(length("z"), p.lanes(), func(i reg.GPVirtual) {
		odds, chance := p.oddsAgainst(p.at(z, i, 0))
		p.div(chance, one, chance)
		p.mul(chance, odds, odds)
		build.VMOVUPS(chance, p.at(right, i, 0))
		build.VMOVUPS(odds, p.at(wrong, i, 0))
	})
	finish()
}

func (p *precision) logChance() {
	p.function("logChance", "func(acc, theta, answers []T, a, d, c, weight T) T")
	acc, theta, answers := base("acc"), base("theta"), base("answers")
	a, d, c, weight, total := p.splat("a"), p.splat("d"), p.splat("c"), p.splat("weight"), zero()
	rest := load(p.constant(1))
	p.sub(c, rest, rest)
	loop(length("answers"), p.lanes(), func(i reg.GPVirtual) {
		x, z, right := load(p.at(answers, i, 0)), load(p.at(theta, i, 0)), build.YMM()
		p.fma213(d, a, z)
		p.mul(x, z, z)
		_, chance := p.oddsAgainst(z)
		p.div(chance, rest, chance)
		p.max(p.constant(0), x, right)
		p.fma231(c, right, chance)
		l := p.logarithm(chance)
		p.mul(x, x, x)
		p.mul(x, l, l)
		p.add(l, total, total)
		p.fma213(p.at(acc, i, 0), weight, l)
		build.VMOVUPS(l, p.at(acc, i, 0))
	})
	p.reduce(p.add, total, address(build.ReturnIndex(0)))
	finish()
}
