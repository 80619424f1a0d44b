// Command loadable is the main package of the loadable library. Build it with
// `make build`, which adds the tag psyql_loadable and finds SQLite's headers.
package main

import (
	"github.com/psyql/psyql/estimators/work"
	_ "github.com/psyql/psyql/extension" // exports sqlite3_psyql_init
)

// A library's main is never run.
func init() { work.OwnRuntime() }

func main() {}
