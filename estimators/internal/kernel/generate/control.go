package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var labels int

func newLabel() string {
	labels++
	return fmt.Sprint("l", labels)
}

func address(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func base(name string) reg.Register   { return build.Load(build.Param(name).Base(), build.GP64()) }
func length(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

func counter() reg.GPVirtual {
	i := build.GP64()
	build.XORL(i.As32(), i.As32())
	return i
}

func load(from op) vector {
	v := build.YMM()
	build.VMOVUPS(from, v)
	return v
}

func zero() vector {
	v := build.YMM()
	build.VXORPS(v, v, v)
	return v
}

// loop emits `for i := 0; i < end; i += step { body(i) }`.
func loop(end op, step int, body func(i reg.GPVirtual)) {
	i, top, test := counter(), newLabel(), newLabel()
	build.JMP(operand.LabelRef(test))
	build.Label(top)
	body(i)
	build.ADDQ(operand.U8(step), i)
	build.Label(test)
	build.CMPQ(i, end)
	build.JLT(operand.LabelRef(top))
}

// whileRoom emits `for ; i+step <= end; i += step { body() }`.
func whileRoom(i reg.Register, end op, step int, body func()) {
	top, done, next := newLabel(), newLabel(), build.GP64()
	build.Label(top)
	build.LEAQ(operand.Mem{Base: i, Disp: step}, next)
	build.CMPQ(next, end)
	build.JGT(operand.LabelRef(done))
	body()
	build.ADDQ(operand.U8(step), i)
	build.JMP(operand.LabelRef(top))
	build.Label(done)
}

// element loads entry i + skip of a []uint32.
func element(list, i reg.Register, skip int) reg.GPVirtual {
	value := build.GP64()
	build.MOVL(operand.Mem{Base: list, Index: i, Scale: 4, Disp: 4 * skip}, value.As32())
	return value
}

// rowOffset returns where the row rows[i+skip] starts, in elements.
func rowOffset(rows, i reg.Register, skip int, width op) reg.Register {
	offset := element(rows, i, skip)
	build.IMULQ(width, offset)
	return offset
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}
