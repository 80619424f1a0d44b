// Command generate writes the kernels in assembly: each is described once, for a [machine], and comes out in AVX2 and
// in NEON, in both precisions. It is a module of its own, so that programs which import psyql do not need avo.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	// avo declares the flags -out, -stubs and -pkg. Its stubs declare the functions for both processors.
	neonPath := flag.String("neon", "", "the `file` for arm64's assembly")
	build.ConstraintExpr("amd64,!purego arm64,!purego")
	var arm64 neonFile
	for _, p := range []precision{single, double} {
		kernels{machine: newAVX2(p), precision: p}.writeAll()
		kernels{machine: arm64.newNEON(p), precision: p}.writeAll()
	}
	build.Generate()
	if err := os.WriteFile(*neonPath, arm64.bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// kernels describes each kernel of kernel.Set, in a method of the same name.
type kernels struct {
	machine
	precision
}

func (k kernels) writeAll() {
	k.sum()
	k.exp()
	k.scatter()
	k.combine()
	k.dots()
	k.round()
	k.accumulate()
	k.log()
	k.logistic()
	k.logChance()
}
