// Package temporary keeps a list of the shell's temporary files, so that a signal which ends it leaves none behind.
package temporary

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

var (
	mutex sync.Mutex
	paths = map[string]bool{}
)

// Create lists the file or folder that create makes. No signal can come between the two.
func Create(create func() (path string, err error)) error {
	mutex.Lock()
	defer mutex.Unlock()
	watchSignals()
	path, err := create()
	if err == nil {
		paths[path] = true
	}
	return err
}

// Remove deletes a listed file or folder, if it is still there.
func Remove(path string) error {
	mutex.Lock()
	defer mutex.Unlock()
	delete(paths, path)
	return os.RemoveAll(path)
}

// watchSignals lets SIGTERM and SIGHUP end the process as they would have, once the files are gone. A database needs
// no such care: SQLite's journal undoes an unfinished transaction.
var watchSignals = sync.OnceFunc(func() {
	received := make(chan os.Signal, 1)
	for _, ending := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(ending) { // as under nohup
			signal.Notify(received, ending)
		}
	}
	go func() {
		ending := <-received
		mutex.Lock() // for good, so that no other file is made
		for path := range paths {
			_ = os.RemoveAll(path)
		}
		signal.Reset(ending)
		self, _ := os.FindProcess(os.Getpid())
		if self.Signal(ending) != nil { // Windows cannot send one
			os.Exit(1)
		}
	}()
})
