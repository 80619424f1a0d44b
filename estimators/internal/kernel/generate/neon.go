package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/gotypes"
)

// neon is the machine for arm64. A vector is two registers, so most instructions come in pairs. Only loads and stores
// reach memory, and those of a pair take no index, so an address is worked out first.
type neon struct {
	precision
	file *neonFile
	*listing
	pool integer // the address of the constants
	// addresses holds each base + index·scale that has been worked out since the last label.
	addresses map[memory]integer
}

func (f *neonFile) newNEON(p precision) *neon { return &neon{precision: p, file: f} }

// The instructions on lanes of float32. Those on float64 also have the bit doubleLanes.
var (
	laneInstructions = map[operation]encoded{
		add:      {"fadd", 0x4e20d400},
		subtract: {"fsub", 0x4ea0d400},
		multiply: {"fmul", 0x6e20dc00},
		divide:   {"fdiv", 0x6e20fc00},
		maximum:  {"fmaxnm", 0x4e20c400},
		minimum:  {"fminnm", 0x4ea0c400},
		addBits:  {"add", 0x4ea08400},
	}
	fusedAdd      = encoded{"fmla", 0x4e20cc00}
	fusedSubtract = encoded{"fmls", 0x4ea0cc00}
	greater       = encoded{"fcmgt", 0x6ea0e400}
)

const doubleLanes = 1 << 22

// The instructions that are the same in either precision. Converting takes one for each half of the float32.
var (
	bitInstructions = map[operation]encoded{bitAnd: {"and", 0x4e201c00}, bitOr: {"orr", 0x4ea01c00}}
	largestWord     = encoded{"umaxv", 0x6eb0a800}
	widen           = [2]encoded{{"fcvtl", 0x0e617800}, {"fcvtl2", 0x4e617800}}
	narrow          = [2]encoded{{"fcvtn", 0x0e616800}, {"fcvtn2", 0x4e616800}}
)

func (p precision) sized(instruction encoded) encoded {
	if p == double {
		instruction.opcode |= doubleLanes
	}
	return instruction
}

func (m *neon) instruction(op operation) encoded {
	if instruction, ok := bitInstructions[op]; ok {
		return instruction
	}
	return m.sized(laneInstructions[op])
}

// element and arrangement are how Go's assembler writes one lane, and all of them.
func (m *neon) element() string     { return map[precision]string{single: "S", double: "D"}[m.precision] }
func (m *neon) arrangement() string { return fmt.Sprint(m.element(), registerBytes/m.bytes) }

func (m *neon) function(name, signature string) {
	name, signature = m.declare(name, signature)
	// Both processors lay arguments out alike, so avo's reckoning for amd64 holds.
	parsed, err := gotypes.ParseSignature(signature)
	if err != nil {
		panic(err)
	}
	header := fmt.Sprintf("\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", name, parsed, parsed.Bytes())
	m.listing = &listing{header: header, signature: parsed}
	m.addresses = map[memory]integer{}
	m.pool = m.newInteger()
	m.emit("MOVD $pool<>(SB), R%d", m.pool)
}

func (m *neon) finish() {
	m.emit("RET")
	m.writeTo(&m.file.code)
}

func (m *neon) argument(name string) gotypes.Component { return m.signature.Params().Lookup(name) }
func (m *neon) outcome(name string) string             { return onStack(m.signature.Results().Lookup(name)).Asm() }

func (m *neon) loadInteger(c gotypes.Component) integer {
	r := m.newInteger()
	m.emit("MOVD %s, R%d", onStack(c).Asm(), r)
	return r
}

func (m *neon) base(name string) integer      { return m.loadInteger(m.argument(name).Base()) }
func (m *neon) length(name string) integer    { return m.loadInteger(m.argument(name).Len()) }
func (m *neon) parameter(name string) integer { return m.loadInteger(m.argument(name)) }

func (m *neon) counter() integer {
	r := m.newInteger()
	m.emit("MOVD ZR, R%d", r)
	return r
}

func (m *neon) returnInteger(name string, value integer) {
	m.emit("MOVD R%d, %s", value, m.outcome(name))
}

func (m *neon) entry(list, i integer, skip int) integer {
	if skip == 0 {
		value := m.newInteger()
		m.emit("MOVWU (R%d)(R%d<<2), R%d", list, i, value)
		return value
	}
	start := m.address(memory{base: list, index: i, scale: 4})
	value := m.newInteger()
	m.emit("MOVWU %d(R%d), R%d", 4*skip, start, value)
	return value
}

func (m *neon) setEntry(list, i, value integer) { m.emit("MOVW R%d, (R%d)(R%d<<2)", value, list, i) }

func (m *neon) multiplyBy(value, factor integer) {
	m.emit("MUL R%d, R%d", factor, value)
	m.changed(value)
}

// changed forgets the addresses that were worked out from a register.
func (m *neon) changed(r integer) {
	for at := range m.addresses {
		if at.base == r || at.index == r {
			delete(m.addresses, at)
		}
	}
}

func (m *neon) address(at memory) integer {
	at.offset = 0
	r, known := m.addresses[at]
	if !known {
		r = m.newInteger()
		m.emit("ADD R%d<<%d, R%d, R%d", at.index, bits.TrailingZeros(uint(at.scale)), at.base, r)
		m.addresses[at] = r
	}
	return r
}

func (m *neon) newLabel() string {
	m.labels++
	return fmt.Sprint("l", m.labels)
}

func (m *neon) label(name string) {
	m.add(line{format: name + ":"})
	clear(m.addresses)
}

func (m *neon) loop(end integer, step int, body func(i integer)) {
	i := m.counter()
	top := m.newLabel()
	test := m.newLabel()
	m.emit("B %s", test)
	first := len(m.lines)
	m.label(top)
	body(i)
	m.emit("ADD $%d, R%d", step, i)
	m.label(test)
	m.emit("CMP R%d, R%d", end, i)
	m.emit("BLT %s", top)
	m.endLoop(first)
}

func (m *neon) whileRoom(i, end integer, step int, body func()) {
	top := m.newLabel()
	done := m.newLabel()
	first := len(m.lines)
	m.label(top)
	next := m.newInteger()
	m.emit("ADD $%d, R%d, R%d", step, i, next)
	m.emit("CMP R%d, R%d", end, next)
	m.emit("BGT %s", done)
	body()
	m.emit("MOVD R%d, R%d", next, i)
	m.emit("B %s", top)
	m.endLoop(first)
	m.label(done)
}

func (m *neon) zero() vector {
	v := m.newVector()
	for upper := range 2 {
		m.emit("VMOVI $0, V%d.B16", v.half(upper))
	}
	return v
}

func (m *neon) load(from source) vector {
	switch from := from.(type) {
	case memory:
		start := m.address(from)
		v := m.newVector()
		m.emit("FLDPQ %d(R%d), (F%d, F%d)", from.offset, start, v.half(0), v.half(1))
		return v
	case pattern:
		v := m.newVector()
		m.loadConstant(v.half(0), from)
		m.loadConstant(v.half(1), from)
		return v
	}
	original := from.(vector)
	v := m.newVector()
	for upper := range 2 {
		m.emit("VMOV V%d.B16, V%d.B16", original.half(upper), v.half(upper))
	}
	return v
}

func (m *neon) loadConstant(to half, bits pattern) {
	m.emit("FMOVQ %d(R%d), F%d", m.file.constantOffset(m.word(bits)), m.pool, to)
}

// halves puts a source in registers, to be read only. A constant needs just one.
func (m *neon) halves(s source) [2]half {
	if bits, isConstant := s.(pattern); isConstant {
		both := m.newVector().half(0)
		m.loadConstant(both, bits)
		return [2]half{both, both}
	}
	v, inRegisters := s.(vector)
	if !inRegisters {
		v = m.load(s)
	}
	return [2]half{v.half(0), v.half(1)}
}

func (m *neon) store(to memory, v vector) {
	m.emit("FSTPQ (F%d, F%d), %d(R%d)", v.half(0), v.half(1), to.offset, m.address(to))
}

// spread copies the first lane of v to every other.
func (m *neon) spread(v vector) {
	for _, upper := range []int{1, 0} {
		m.emit("VDUP V%d.%s[0], V%d.%s", v.half(0), m.element(), v.half(upper), m.arrangement())
	}
}

func (m *neon) splat(name string) vector {
	v := m.newVector()
	m.emit("FMOV%s %s, F%d", m.element(), onStack(m.argument(name)).Asm(), v.half(0))
	m.spread(v)
	return v
}

func (m *neon) broadcast(from memory) vector {
	start := m.address(from)
	v := m.newVector()
	for upper := range 2 {
		m.emit("VLD1R (R%d), [V%d.%s]", start, v.half(upper), m.arrangement())
	}
	return v
}

// pair emits an instruction for both halves.
func (m *neon) pair(instruction encoded, result, a vector, b source) {
	for upper, other := range m.halves(b) {
		m.emitEncoded(instruction, result.half(upper), a.half(upper), other)
	}
}

func (m *neon) apply(op operation, result, a vector, b source) {
	m.pair(m.instruction(op), result, a, b)
}
func (m *neon) addProduct(total, a vector, b source) { m.pair(m.sized(fusedAdd), total, a, b) }
func (m *neon) subtractProduct(total, a vector, b source) {
	m.pair(m.sized(fusedSubtract), total, a, b)
}

func (m *neon) addDoubles(total vector, b source) {
	m.pair(double.sized(laneInstructions[add]), total, total, b)
}

func (m *neon) multiplyAdd(a, b vector, c source) vector {
	total := m.load(c)
	m.addProduct(total, a, b)
	return total
}

func (m *neon) shiftBits(v vector, count int) vector {
	name := "VSHL"
	if count < 0 {
		name = "VUSHR"
	}
	result := m.newVector()
	lanes := m.arrangement()
	for upper := range 2 {
		m.emit("%s $%d, V%d.%s, V%d.%s", name, max(count, -count), v.half(upper), lanes, result.half(upper), lanes)
	}
	return result
}

func (m *neon) anyAbove(v, threshold vector, count integer) vector {
	above := m.newVector()
	m.pair(m.sized(greater), above, v, threshold)
	lower := above.half(0)
	m.emitEncoded(bitInstructions[bitOr], lower, lower, above.half(1))
	m.emitEncoded(largestWord, lower, lower)
	for _, upper := range []int{1, 0} {
		m.emit("VDUP V%d.S[0], V%d.S4", lower, above.half(upper))
	}
	// All ones is −1.
	mask := m.newInteger()
	m.emit("FMOVD F%d, R%d", lower, mask)
	m.emit("SUB R%d, R%d", mask, count)
	m.changed(count)
	return above
}

// fold combines the upper half of the lanes with the lower, until one is left, and returns its register.
func (m *neon) fold(op operation, v vector) half {
	lower, upper := v.half(0), v.half(1)
	m.emitEncoded(m.instruction(op), lower, lower, upper)
	for bytes := registerBytes / 2; bytes >= m.bytes; bytes /= 2 {
		m.emit("VEXT $%d, V%d.B16, V%d.B16, V%d.B16", bytes, lower, lower, upper)
		m.emitEncoded(m.instruction(op), lower, lower, upper)
	}
	return lower
}

func (m *neon) storeFolded(to memory, op operation, v vector) {
	m.emit("FMOV%s F%d, %d(R%d)", m.element(), m.fold(op, v), to.offset, m.address(to))
}

func (m *neon) returnFolded(name string, op operation, v vector) {
	m.emit("FMOV%s F%d, %s", m.element(), m.fold(op, v), m.outcome(name))
}

func (m *neon) loadWidened(from memory) vector {
	start := m.address(from)
	v := m.newVector()
	m.emit("FMOVQ %d(R%d), F%d", from.offset, start, v.half(1))
	for upper := range 2 {
		m.emitEncoded(widen[upper], v.half(upper), v.half(1))
	}
	return v
}

func (m *neon) storeNarrowed(to memory, v vector) {
	narrowed := m.newVector().half(0)
	for upper := range 2 {
		m.emitEncoded(narrow[upper], narrowed, v.half(upper))
	}
	m.emit("FMOVQ F%d, %d(R%d)", narrowed, to.offset, m.address(to))
}
