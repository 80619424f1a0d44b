package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	blockElements = 8
	vectorBytes   = 32
)

type (
	op     = operand.Op
	vector = reg.VecVirtual
)

// precision holds what differs between float32 and float64.
type precision struct {
	bytes, mantissaBits  int
	expDegree, logTerms  int
	exponentLimit        float64
	constants            map[uint64]operand.Mem
	add, sub, mul, div   func(...op)
	max, min, and, or    func(...op)
	fma213, fma231       func(...op)
	fnma231, compare     func(...op)
	broadcast            func(...op)
	addInt               func(...op)
	shiftLeft, shiftDown func(...op)
	storeScalar          func(...op)
}

func single() *precision {
	return &precision{
		bytes: 4, mantissaBits: 23, expDegree: 6, logTerms: 4, exponentLimit: 60, constants: map[uint64]operand.Mem{},
		add: build.VADDPS, sub: build.VSUBPS, mul: build.VMULPS, div: build.VDIVPS,
		max: build.VMAXPS, min: build.VMINPS, and: build.VANDPS, or: build.VORPS,
		fma213: build.VFMADD213PS, fma231: build.VFMADD231PS, fnma231: build.VFNMADD231PS,
		compare: build.VCMPPS, broadcast: build.VBROADCASTSS, storeScalar: build.VMOVSS,
		addInt: build.VPADDD, shiftLeft: build.VPSLLD, shiftDown: build.VPSRLD,
	}
}

func double() *precision {
	return &precision{
		bytes: 8, mantissaBits: 52, expDegree: 12, logTerms: 9, exponentLimit: 600, constants: map[uint64]operand.Mem{},
		add: build.VADDPD, sub: build.VSUBPD, mul: build.VMULPD, div: build.VDIVPD,
		max: build.VMAXPD, min: build.VMINPD, and: build.VANDPD, or: build.VORPD,
		fma213: build.VFMADD213PD, fma231: build.VFMADD231PD, fnma231: build.VFNMADD231PD,
		compare: build.VCMPPD, broadcast: build.VBROADCASTSD, storeScalar: build.VMOVSD,
		addInt: build.VPADDQ, shiftLeft: build.VPSLLQ, shiftDown: build.VPSRLQ,
	}
}

func (p *precision) lanes() int           { return vectorBytes / p.bytes }
func (p *precision) vectorsPerBlock() int { return blockElements / p.lanes() }

// function starts a function whose signature writes T for the element type.
func (p *precision) function(name, signature string) {
	bits := fmt.Sprint(8 * p.bytes)
	build.TEXT(name+bits, build.NOSPLIT, strings.ReplaceAll(signature, "T", "float"+bits))
	build.Pragma("noescape")
}

func (p *precision) bitsOf(x float64) uint64 {
	if p.bytes == 4 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// constant returns a vector in memory with x in every lane.
func (p *precision) constant(x float64) op { return p.pattern(p.bitsOf(x)) }

func (p *precision) pattern(bits uint64) op {
	if known, ok := p.constants[bits]; ok {
		return known
	}
	word := bits
	if p.bytes == 4 {
		word |= bits << 32
	}
	memory := build.GLOBL(fmt.Sprintf("c%d_%x", 8*p.bytes, bits), build.RODATA|build.NOPTR)
	for offset := 0; offset < vectorBytes; offset += 8 {
		build.DATA(offset, operand.U64(word))
	}
	p.constants[bits] = memory
	return memory
}

// splat returns a scalar parameter in every lane.
func (p *precision) splat(name string) vector {
	v := build.YMM()
	p.broadcast(address(build.Param(name)), v)
	return v
}

// at addresses element index of a slice, moved on by some whole vectors.
func (p *precision) at(base, index reg.Register, vectors int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(p.bytes), Disp: vectors * vectorBytes}
}

// reduce folds the lanes of v with an instruction and stores the result.
func (p *precision) reduce(fold func(...op), v vector, dst operand.Mem) {
	low, other := v.AsX(), build.XMM()
	build.VEXTRACTF128(operand.U8(1), v, other)
	fold(other, low, low)
	build.VMOVHLPS(low, low, other)
	fold(other, low, low)
	if p.bytes == 4 {
		build.VMOVSHDUP(low, other)
		fold(other, low, low)
	}
	p.storeScalar(low, dst)
}
