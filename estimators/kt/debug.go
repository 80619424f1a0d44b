package kt

import (
	"fmt"
	"os"
)

func debug(a ...any) {
	if os.Getenv("KTDEBUG") != "" {
		for _, x := range a {
			if e, ok := x.(*effects); ok {
				fmt.Printf("%.3f ", *e)
			} else if v, ok := x.(float64); ok {
				fmt.Printf("%.5f ", v)
			} else {
				fmt.Print(x, " ")
			}
		}
		fmt.Println()
	}
}

func worst(x, y []float64, k int) string {
	b, at := 0.0, 0
	for i := range x {
		if d := max(x[i]-y[i], y[i]-x[i]); d > b {
			b, at = d, i
		}
	}
	n := effectCount * (1 + k)
	if at < n {
		return fmt.Sprint("skill ", at/effectCount-1, " c", at%effectCount, " ", float32(x[at]))
	}
	return fmt.Sprint("item ", (at-n)/3, " c", (at-n)%3, " ", float32(x[at]))
}

func env(k string, d float64) float64 {
	if s := os.Getenv(k); s != "" {
		fmt.Sscan(s, &d)
	}
	return d
}

var xw = env("W", 0)
var xdk = env("DK", 0)
