// Command psyql is a SQLite shell with the psyql functions built in.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/psyql/psyql/cli"
)

func main() {
	postponeFirstCollection()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// postponeFirstCollection moves it from 4 MB of heap to 16. The tables that
// packages build at start-up fill a third of those 4, and a collection would
// add a tenth to the time of a small fit.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(400)
	// The object is garbage at once, and too large to share a block with others.
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
