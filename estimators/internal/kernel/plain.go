package kernel

import (
	"math"
	"unsafe"
)

// plain returns the kernels in plain Go. The loops take a block at a time, so
// that the compiler drops the bounds checks and keeps the sums in registers.
func plain[T Float]() Set[T] {
	return Set[T]{
		Sum: sum[T], Exp: exp[T], Scatter: scatter[T], Combine: combine[T],
		Dots: dots[T], Round: round[T], Accumulate: accumulate[T],
		Log: logarithm[T], Logistic: logistic[T], LogChance: logChance[T],
	}
}

// exponentLimit bounds every exponent, so that no result is subnormal, which
// is slow, or infinite.
func exponentLimit[T Float]() T {
	if unsafe.Sizeof(T(0)) == 4 {
		return 60
	}
	return 600
}

func block[T Float](v []T, offset int) *[Block]T { return (*[Block]T)(v[offset:]) }

func sum[T Float](dst, table []T, rows []uint32) T {
	top := T(math.Inf(-1))
	for q := 0; q < len(dst); q += Block {
		var s0, s1, s2, s3, s4, s5, s6, s7 T
		for _, row := range rows {
			r := block(table, int(row)*len(dst)+q)
			s0 += r[0]
			s1 += r[1]
			s2 += r[2]
			s3 += r[3]
			s4 += r[4]
			s5 += r[5]
			s6 += r[6]
			s7 += r[7]
		}
		*block(dst, q) = [Block]T{s0, s1, s2, s3, s4, s5, s6, s7}
	}
	for _, x := range dst {
		if x > top {
			top = x
		}
	}
	return top
}

func exp[T Float](v []T, shift, floor T, live []uint32) (total T, n int) {
	lowest := -exponentLimit[T]()
	for q := 0; q < len(v); q += Block {
		b := block(v, q)
		alive := false
		for _, x := range b {
			alive = alive || x > shift+floor
		}
		if !alive {
			clear(b[:])
			continue
		}
		for i, x := range b {
			b[i] = T(math.Exp(float64(max(x-shift, lowest))))
			total += b[i]
		}
		live[n] = uint32(q)
		n++
	}
	return total, n
}

func scatter[T Float](table []T, rows []uint32, v []T, scale T, live []uint32) {
	for _, q := range live {
		b := block(v, int(q))
		s0 := b[0] * scale
		s1 := b[1] * scale
		s2 := b[2] * scale
		s3 := b[3] * scale
		s4 := b[4] * scale
		s5 := b[5] * scale
		s6 := b[6] * scale
		s7 := b[7] * scale
		for _, row := range rows {
			r := block(table, int(row)*len(v)+int(q))
			r[0] += s0
			r[1] += s1
			r[2] += s2
			r[3] += s3
			r[4] += s4
			r[5] += s5
			r[6] += s6
			r[7] += s7
		}
	}
}

func combine[T Float](dst, table []T, width int, rows []uint32, coefficients []T) {
	for q := 0; q < len(dst); q += Block {
		d := block(dst, q)
		s0, s1, s2, s3, s4, s5, s6, s7 := d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7]
		for i, row := range rows {
			r := block(table, int(row)*width+q)
			c := coefficients[i]
			s0 += c * r[0]
			s1 += c * r[1]
			s2 += c * r[2]
			s3 += c * r[3]
			s4 += c * r[4]
			s5 += c * r[5]
			s6 += c * r[6]
			s7 += c * r[7]
		}
		*d = [Block]T{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func dots[T Float](dst, table []T, width int, rows []uint32, v []T) {
	for i, row := range rows {
		var even, odd T
		for q := 0; q < len(v); q += Block {
			r := block(table, int(row)*width+q)
			b := block(v, q)
			even += r[0]*b[0] + r[2]*b[2] + r[4]*b[4] + r[6]*b[6]
			odd += r[1]*b[1] + r[3]*b[3] + r[5]*b[5] + r[7]*b[7]
		}
		dst[i] = even + odd
	}
}

func round[T Float](dst []T, src []float64) {
	for i, x := range src {
		dst[i] = T(x)
	}
}

func accumulate[T Float](dst []float64, src []T) {
	for i, x := range src[:len(dst)] {
		dst[i] += float64(x)
	}
}

func logarithm[T Float](v []T) {
	for i, x := range v {
		v[i] = T(math.Log(float64(x)))
	}
}

// oddsAgainst returns exp(−z).
func oddsAgainst[T Float](z T) T {
	limit := exponentLimit[T]()
	return T(math.Exp(float64(min(max(-z, -limit), limit))))
}

func logistic[T Float](p, q, z []T) {
	for i := range z {
		e := oddsAgainst(z[i])
		p[i] = 1 / (1 + e)
		q[i] = e * p[i]
	}
}

func logChance[T Float](acc, theta, answers []T, a, d, c, weight T) (total T) {
	for i, x := range answers {
		if x == 0 {
			continue
		}
		chance := c*max(x, 0) + (1-c)/(1+oddsAgainst(x*(a*theta[i]+d)))
		l := T(math.Log(float64(chance)))
		acc[i] += weight * l
		total += l
	}
	return total
}
