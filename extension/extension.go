// Package extension adds psyql's functions to SQLite: to every connection of
// mattn/go-sqlite3 after [Register], or to any host as a loadable library.
package extension

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
)

// Version is the release of psyql.
const Version = model.Version

// Progress is a report on a call that is taking a while.
type Progress = function.Progress

// OnProgress has watch called about fifty times a second during every long
// call in the process; nil stops that. It runs on the goroutine of the
// statement, so it must be quick, safe to call from several at once, and must
// not use that connection.
func OnProgress(watch func(Progress)) {
	if watch == nil {
		function.Watcher.Store(nil)
	} else {
		function.Watcher.Store(&watch)
	}
}
