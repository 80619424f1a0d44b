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
