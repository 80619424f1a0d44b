// Command generate writes the AVX2 kernels, each in both precisions. It is a
// module of its own, so that programs which import psyql do not need avo.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!purego")
	for _, p := range []*precision{single(), double()} {
		p.sum()
		p.exp()
		p.scatter()
		p.combine()
		p.dots()
		p.round()
		p.accumulate()
		p.log()
		p.logistic()
		p.logChance()
	}
	build.Generate()
}
