package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx2 is the machine for amd64 with AVX2 and FMA. avo assigns its registers and writes its file.
// Go's assembler has the destination last, and the other operands in reverse order.
type avx2 struct {
	precision
	integers  []reg.GPVirtual
	vectors   []reg.VecVirtual
	constants map[pattern]operand.Mem
	labels    int
}

func newAVX2(p precision) *avx2 {
	return &avx2{precision: p, constants: map[pattern]operand.Mem{}}
}

type emitter = func(...operand.Op)

// either picks the instruction for this precision.
func (m *avx2) either(forSingle, forDouble emitter) emitter {
	if m.precision == single {
		return forSingle
	}
	return forDouble
}

func (m *avx2) instruction(op operation) emitter {
	return map[operation]emitter{
		add:      m.either(build.VADDPS, build.VADDPD),
		subtract: m.either(build.VSUBPS, build.VSUBPD),
		multiply: m.either(build.VMULPS, build.VMULPD),
		divide:   m.either(build.VDIVPS, build.VDIVPD),
		maximum:  m.either(build.VMAXPS, build.VMAXPD),
		minimum:  m.either(build.VMINPS, build.VMINPD),
		bitAnd:   m.either(build.VANDPS, build.VANDPD),
		bitOr:    m.either(build.VORPS, build.VORPD),
		addBits:  m.either(build.VPADDD, build.VPADDQ),
	}[op]
}

func (m *avx2) function(name, signature string) {
	name, signature = m.declare(name, signature)
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
	m.labels = 0
}

func (m *avx2) finish() {
	build.VZEROUPPER()
	build.RET()
}

// onStack returns where a parameter or a result is.
func onStack(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func (m *avx2) newInteger() (integer, reg.GPVirtual) {
	r := build.GP64()
	m.integers = append(m.integers, r)
	return integer(len(m.integers) - 1), r
}

func (m *avx2) loadInteger(c gotypes.Component) integer {
	i, r := m.newInteger()
	build.Load(c, r)
	return i
}

func (m *avx2) base(name string) integer      { return m.loadInteger(build.Param(name).Base()) }
func (m *avx2) length(name string) integer    { return m.loadInteger(build.Param(name).Len()) }
func (m *avx2) parameter(name string) integer { return m.loadInteger(build.Param(name)) }

func (m *avx2) counter() integer {
	i, r := m.newInteger()
	build.XORL(r.As32(), r.As32())
	return i
}

func (m *avx2) returnInteger(name string, value integer) {
	build.Store(m.integers[value], build.Return(name))
}

func (m *avx2) entry(list, i integer, skip int) integer {
	value, r := m.newInteger()
	build.MOVL(m.memory(memory{base: list, index: i, scale: 4, offset: 4 * skip}), r.As32())
	return value
}

func (m *avx2) setEntry(list, i, value integer) {
	build.MOVL(m.integers[value].As32(), m.memory(memory{base: list, index: i, scale: 4}))
}

func (m *avx2) multiplyBy(value, factor integer) { build.IMULQ(m.integers[factor], m.integers[value]) }

func (m *avx2) address(at memory) integer {
	i, r := m.newInteger()
	build.LEAQ(m.memory(at), r)
	return i
}

func (m *avx2) memory(at memory) operand.Mem {
	return operand.Mem{Base: m.integers[at.base], Index: m.integers[at.index], Scale: uint8(at.scale), Disp: at.offset}
}

func (m *avx2) newLabel() string {
	m.labels++
	return fmt.Sprint("l", m.labels)
}

func (m *avx2) loop(end integer, step int, body func(i integer)) {
	i := m.counter()
	top := m.newLabel()
	test := m.newLabel()
	build.JMP(operand.LabelRef(test))
	build.Label(top)
	body(i)
	build.ADDQ(operand.U8(step), m.integers[i])
	build.Label(test)
	build.CMPQ(m.integers[i], m.integers[end])
	build.JLT(operand.LabelRef(top))
}

func (m *avx2) whileRoom(i, end integer, step int, body func()) {
	top := m.newLabel()
	done := m.newLabel()
	next := build.GP64()
	build.Label(top)
	build.LEAQ(operand.Mem{Base: m.integers[i], Disp: step}, next)
	build.CMPQ(next, m.integers[end])
	build.JGT(operand.LabelRef(done))
	body()
	build.ADDQ(operand.U8(step), m.integers[i])
	build.JMP(operand.LabelRef(top))
	build.Label(done)
}

func (m *avx2) operand(s source) operand.Op {
	switch s := s.(type) {
	case memory:
		return m.memory(s)
	case pattern:
		return m.global(s)
	}
	return m.vectors[s.(vector)]
}

func (m *avx2) global(bits pattern) operand.Mem {
	if known, ok := m.constants[bits]; ok {
		return known
	}
	global := build.GLOBL(fmt.Sprintf("c%d_%x", 8*m.bytes, bits), build.RODATA|build.NOPTR)
	for offset := 0; offset < vectorBytes; offset += 8 {
		build.DATA(offset, operand.U64(m.word(bits)))
	}
	m.constants[bits] = global
	return global
}

func (m *avx2) newVector() vector {
	m.vectors = append(m.vectors, build.YMM())
	return vector(len(m.vectors) - 1)
}

// produce emits an instruction whose destination is a new vector.
func (m *avx2) produce(emit emitter, operands ...operand.Op) vector {
	v := m.newVector()
	emit(append(operands, m.vectors[v])...)
	return v
}

func (m *avx2) zero() vector {
	v := m.newVector()
	build.VXORPS(m.vectors[v], m.vectors[v], m.vectors[v])
	return v
}

func (m *avx2) load(from source) vector   { return m.produce(build.VMOVUPS, m.operand(from)) }
func (m *avx2) store(to memory, v vector) { build.VMOVUPS(m.vectors[v], m.memory(to)) }

func (m *avx2) splat(name string) vector {
	return m.produce(m.either(build.VBROADCASTSS, build.VBROADCASTSD), onStack(build.Param(name)))
}

func (m *avx2) broadcast(from memory) vector {
	return m.produce(m.either(build.VBROADCASTSS, build.VBROADCASTSD), m.memory(from))
}

func (m *avx2) apply(op operation, result, a vector, b source) {
	m.instruction(op)(m.operand(b), m.vectors[a], m.vectors[result])
}

func (m *avx2) addProduct(total, a vector, b source) {
	m.either(build.VFMADD231PS, build.VFMADD231PD)(m.operand(b), m.vectors[a], m.vectors[total])
}

func (m *avx2) subtractProduct(total, a vector, b source) {
	m.either(build.VFNMADD231PS, build.VFNMADD231PD)(m.operand(b), m.vectors[a], m.vectors[total])
}

func (m *avx2) multiplyAdd(a, b vector, c source) vector {
	m.either(build.VFMADD213PS, build.VFMADD213PD)(m.operand(c), m.vectors[b], m.vectors[a])
	return a
}

func (m *avx2) shiftBits(v vector, count int) vector {
	if count < 0 {
		return m.produce(m.either(build.VPSRLD, build.VPSRLQ), operand.U8(-count), m.vectors[v])
	}
	return m.produce(m.either(build.VPSLLD, build.VPSLLQ), operand.U8(count), m.vectors[v])
}

func (m *avx2) anyAbove(v, threshold vector, count integer) vector {
	const greaterThan = operand.U8(0x1e) // the predicate GT_OQ
	result := m.produce(m.either(build.VCMPPS, build.VCMPPD), greaterThan, m.vectors[threshold], m.vectors[v])
	above := m.vectors[result]
	// The mask has a bit for each lane that is above. If there is any, negating it sets the carry and the sign.
	mask := build.GP32()
	build.VMOVMSKPS(above, mask)
	build.NEGL(mask)
	build.ADCQ(operand.U8(0), m.integers[count])
	build.SARL(operand.U8(31), mask)
	build.VMOVD(mask, above.AsX())
	build.VPBROADCASTD(above.AsX(), above)
	return result
}

func (m *avx2) storeFolded(to memory, op operation, v vector) { m.fold(m.memory(to), op, v) }

func (m *avx2) returnFolded(name string, op operation, v vector) {
	m.fold(onStack(build.Return(name)), op, v)
}

// fold combines the upper half of the lanes with the lower, until one is left.
func (m *avx2) fold(to operand.Mem, op operation, v vector) {
	combine := m.instruction(op)
	lower := m.vectors[v].AsX()
	upper := build.XMM()
	build.VEXTRACTF128(operand.U8(1), m.vectors[v], upper)
	combine(upper, lower, lower)
	build.VMOVHLPS(lower, lower, upper)
	combine(upper, lower, lower)
	if m.precision == single {
		build.VMOVSHDUP(lower, upper)
		combine(upper, lower, lower)
	}
	m.either(build.VMOVSS, build.VMOVSD)(lower, to)
}

func (m *avx2) loadWidened(from memory) vector { return m.produce(build.VCVTPS2PD, m.memory(from)) }

func (m *avx2) storeNarrowed(to memory, v vector) {
	narrow := build.XMM()
	build.VCVTPD2PSY(m.vectors[v], narrow)
	build.VMOVUPS(narrow, m.memory(to))
}

func (m *avx2) addDoubles(total vector, b source) {
	build.VADDPD(m.operand(b), m.vectors[total], m.vectors[total])
}
