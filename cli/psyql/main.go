// Command psyql is a SQLite shell with the psyql functions built in.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/psyql/psyql/cli"
	"github.com/psyql/psyql/estimators/work"
)

func main() {
	work.OwnRuntime()
	postponeFirstCollection()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// postponeFirstCollection has Go collect garbage first at 16 MB of heap, and not at 4. Tables that packages build at
// start-up fill a third of those 4, and one collection would add a tenth to the time of a small fit.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(400)
	// The first collection frees this object, which restores the usual setting. A smaller one could share its
	// allocation with a live object, and never be freed.
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
