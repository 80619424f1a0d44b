package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// doubles is the number of float64 values in a vector.
const doubles = vectorBytes / 8

func (p *precision) round() {
	p.function("round", "func(dst []T, src []float64)")
	dst, src := base("dst"), base("src")
	loop(length("src"), doubles, func(i reg.GPVirtual) {
		x := load(operand.Mem{Base: src, Index: i, Scale: 8})
		if p.bytes == 4 {
			build.VCVTPD2PSY(x, x.AsX())
			build.VMOVUPS(x.AsX(), p.at(dst, i, 0))
		} else {
			build.VMOVUPS(x, p.at(dst, i, 0))
		}
	})
	finish()
}

func (p *precision) accumulate() {
	p.function("accumulate", "func(dst []float64, src []T)")
	dst, src := base("dst"), base("src")
	loop(length("dst"), doubles, func(i reg.GPVirtual) {
		x, total := build.YMM(), operand.Mem{Base: dst, Index: i, Scale: 8}
		if p.bytes == 4 {
			build.VCVTPS2PD(p.at(src, i, 0), x)
		} else {
			build.VMOVUPS(p.at(src, i, 0), x)
		}
		build.VADDPD(total, x, x)
		build.VMOVUPS(x, total)
	})
	finish()
}
