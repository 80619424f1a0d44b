package engine

import (
	"fmt"
	"os"
)

var tracing = os.Getenv("TRACE") != ""

func trace(f string, a ...any) {
	if tracing {
		fmt.Fprintf(os.Stderr, f, a...)
	}
}
