//go:build psyql_loadable && unix

package extension

// A host installs signal handlers whenever it likes, and most lack SA_ONSTACK: R's profiler and Python's
// signal.signal are examples. Such a handler runs on whatever stack the signal finds. A goroutine's stack is a few
// kilobytes inside Go's heap, so the handler would overwrite its neighbours. Two rules prevent that:
//
//   - Go's own threads block the host's signals. They inherit the mask that guard.c sets, and init mends the two
//     signals that Go would unblock.
//   - A thread of the host runs Go on a stack with room for a handler. Blocking signals there would cost two system
//     calls for each row of a query, and would delay Ctrl-C.
//
// The Makefile links the library with -checklinkname=0, for the two variables below, and with gcshrinkstackoff=1, so
// that
// a grown stack stays large.

// #include "shim.h"
import "C"

import (
	"runtime"
	"strings"
	"sync"
	"syscall"
	_ "unsafe" // for go:linkname
)

// signalTable is the start of the runtime's table of what it does with each signal.
//
//go:linkname signalTable runtime.sigtable
var signalTable [32]struct {
	flags int32
	name  string
}

// newThreadMask is the start of the mask that Go gives each thread. On Linux it is already what guard.c set. macOS
// ignores the priority of constructors, so there Go may have started first.
//
//go:linkname newThreadMask runtime.initSigmask
var newThreadMask uint32

// alwaysUnblocked is the runtime's flag _SigUnblock.
const alwaysUnblocked = 1 << 7

// Go unblocks SIGPROF and SIGCHLD on each thread that it starts, for its profiler and for os/exec. The library uses
// neither, and Go offers no setting, so the flag is cleared in the table. The names show that the table still has
// this layout, and TestGoThreadsNeverTakeTheHostsSignals fails with a release of Go in which it has not.
func init() {
	for number, name := range map[syscall.Signal]string{syscall.SIGPROF: "SIGPROF", syscall.SIGCHLD: "SIGCHLD"} {
		if entry := &signalTable[number]; strings.HasPrefix(entry.name, name) {
			entry.flags &^= alwaysUnblocked
		}
	}
	newThreadMask |= uint32(C.psyql_block_signals())
	blockOnStartedThreads()
}

// blockOnStartedThreads reaches the threads that Go started before init. It occupies as many threads at once as
// exist, and Go uses every idle thread before it starts another. That leaves the runtime's monitor and
// template threads, on which a handler does no harm: they never run a goroutine.
func blockOnStartedThreads() {
	// With one processor the other threads are idle, and none is left searching for work while it is passed over.
	processors := runtime.GOMAXPROCS(1)
	defer runtime.GOMAXPROCS(processors)
	threads, _ := runtime.ThreadCreateProfile(nil)
	var blocked sync.WaitGroup
	blocked.Add(threads)
	for range threads {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			C.psyql_block_signals()
			blocked.Done()
			blocked.Wait()
		}()
	}
	blocked.Wait()
}

// psyqlGrowStack grows the calling goroutine's stack to 512 KiB. The kernel's frame for a signal takes up to 12 KiB,
// and R's profiler as much again.
//
//export psyqlGrowStack
func psyqlGrowStack() { occupyStack(4) }

// occupyStack puts that many frames of 64 KiB on the stack. A larger array would be moved to the heap.
//
//go:noinline
func occupyStack(frames int) byte {
	var frame [64 << 10]byte
	if frames > 1 {
		frame[frames] = occupyStack(frames - 1)
	}
	return frame[frames-1]
}
