package main

import "math"

// result returns a ∘ b in a new vector.
func (k kernels) result(op operation, a vector, b source) vector {
	v := k.newVector()
	k.apply(op, v, a, b)
	return v
}

// horner returns Σ coefficient(n)·xⁿ for n up to degree.
func (k kernels) horner(x vector, degree int, coefficient func(n float64) float64) vector {
	y := k.load(k.constant(coefficient(float64(degree))))
	for n := degree - 1; n >= 0; n-- {
		y = k.multiplyAdd(y, x, k.constant(coefficient(float64(n))))
	}
	return y
}

// exponential returns exp(x) = 2ⁿ·exp(r), where x = n·ln 2 + r, by the Taylor series in r.
func (k kernels) exponential(x vector) vector {
	r := k.result(maximum, x, k.constant(-k.exponentLimit))
	// Adding this rounds x/ln 2 to the whole number n, which lands in the low bits.
	rounder := k.constant(1.5 * math.Ldexp(1, k.mantissaBits))
	bits := k.load(rounder)
	k.addProduct(bits, r, k.constant(math.Log2E))
	n := k.result(subtract, bits, rounder)
	// ln 2 is split as by Cody and Waite: the first part has few bits, so that its product with n is exact.
	const ln2High = 355.0 / 512
	k.subtractProduct(r, n, k.constant(ln2High))
	k.subtractProduct(r, n, k.constant(math.Ln2-ln2High))
	y := k.horner(r, k.expDegree, func(n float64) float64 { return 1 / math.Round(math.Gamma(n+1)) })
	// Multiplying by 2ⁿ adds n to the exponent's bits.
	return k.result(addBits, y, k.shiftBits(bits, k.mantissaBits))
}

// logarithm returns ln x = n·ln 2 + 2·atanh s, where x = 2ⁿ·m, m is within a factor √2 of 1, and s = (m − 1)/(m + 1).
func (k kernels) logarithm(x vector) vector {
	one := k.constant(1)
	lowest := k.constant(math.Sqrt(0.5))
	// After this shift, the exponent's bits hold n and the mantissa's hold m − √½.
	shifted := k.result(addBits, x, one-lowest)
	// A whole number in the low bits of the carrier is that much more than the carrier.
	carrier := math.Ldexp(1, k.mantissaBits)
	bias := float64(one >> k.mantissaBits)
	n := k.result(bitOr, k.shiftBits(shifted, -k.mantissaBits), k.constant(carrier))
	k.apply(subtract, n, n, k.constant(carrier+bias))
	m := k.result(bitAnd, shifted, pattern(1<<k.mantissaBits-1))
	k.apply(addBits, m, m, lowest)
	s := k.result(divide, k.result(subtract, m, one), k.result(add, m, one))
	// 2·atanh s = s·Σ 2/(2j + 1)·s²ʲ.
	y := k.horner(k.result(multiply, s, s), k.logDegree, func(j float64) float64 { return 2 / (2*j + 1) })
	k.apply(multiply, y, y, s)
	k.addProduct(y, n, k.constant(math.Ln2))
	return y
}

// oddsAgainst returns exp(−z) and 1 + exp(−z).
func (k kernels) oddsAgainst(z source) (odds, plusOne vector) {
	x := k.result(subtract, k.zero(), z)
	odds = k.exponential(k.result(minimum, x, k.constant(k.exponentLimit)))
	return odds, k.result(add, odds, k.constant(1))
}

func (k kernels) log() {
	k.function("log", "func(v []T)")
	v := k.base("v")
	k.loop(k.length("v"), k.lanes(), func(i integer) {
		cell := k.at(v, i, 0)
		k.store(cell, k.logarithm(k.load(cell)))
	})
	k.finish()
}

func (k kernels) logistic() {
	k.function("logistic", "func(p, q, z []T)")
	p := k.base("p")
	q := k.base("q")
	z := k.base("z")
	one := k.load(k.constant(1))
	k.loop(k.length("z"), k.lanes(), func(i integer) {
		odds, plusOne := k.oddsAgainst(k.at(z, i, 0))
		chance := k.result(divide, one, plusOne)
		k.store(k.at(p, i, 0), chance)
		k.store(k.at(q, i, 0), k.result(multiply, odds, chance))
	})
	k.finish()
}

// With an answer x of +1 or −1, its chance is c·max(x, 0) + (1 − c)·logistic(x·(a·θ + d)). The logarithm is then
// multiplied by x², which drops an item that was not answered.
func (k kernels) logChance() {
	k.function("logChance", "func(acc, theta, answers []T, a, d, c, weight T) (sum T)")
	acc := k.base("acc")
	theta := k.base("theta")
	answers := k.base("answers")
	a := k.splat("a")
	d := k.splat("d")
	c := k.splat("c")
	weight := k.splat("weight")
	notGuessed := k.result(subtract, k.load(k.constant(1)), c)
	total := k.zero()
	k.loop(k.length("answers"), k.lanes(), func(i integer) {
		x := k.load(k.at(answers, i, 0))
		z := k.multiplyAdd(k.load(k.at(theta, i, 0)), a, d)
		_, plusOne := k.oddsAgainst(k.result(multiply, z, x))
		chance := k.result(divide, notGuessed, plusOne)
		k.addProduct(chance, k.result(maximum, x, k.constant(0)), c)
		l := k.result(multiply, k.logarithm(chance), k.result(multiply, x, x))
		k.apply(add, total, total, l)
		cell := k.at(acc, i, 0)
		k.store(cell, k.multiplyAdd(l, weight, cell))
	})
	k.returnFolded("sum", add, total)
	k.finish()
}
