package work

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// DefaultMaxMemory is the limit on working memory of a new [Job], in bytes. While a job keeps this limit, it also
// keeps within half of the memory that the process has left.
const DefaultMaxMemory = 4 << 30

const (
	// Go's collector lets the heap grow to twice what is in use.
	heapGrowth = 2
	// The collector aims to stay within this share of the room. The rest is for gaps in the heap, and for SQLite.
	collectorShare = 0.7
	// A job below this size is spared the system calls that find the process's limits.
	smallJob = 16 << 20
)

// machineMemory is the limit of the process's container, or else the machine's memory.
var machineMemory = sync.OnceValue(func() float64 {
	bytes, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return math.Inf(1)
	}
	return float64(bytes)
})

// OwnRuntime says that all of Go's heap is psyql's, as in the shell and the loadable library. Near the process's limit
// the collector is then run more often, which leaves room for what jobs do not count, such as a model's JSON. A Go
// program that imports psyql sets GOMEMLIMIT for itself.
func OwnRuntime() { ownsRuntime.Store(os.Getenv("GOMEMLIMIT") == "") }

var ownsRuntime atomic.Bool

// processRoom is how many bytes Go's heap may take. Go cannot recover from running out: the host would abort.
func processRoom() float64 {
	room := max(0, min(machineMemory(), roomUnderResourceLimits()))
	if ownsRuntime.Load() && !math.IsInf(room, 1) {
		debug.SetMemoryLimit(int64(collectorShare * room))
	}
	return room
}

// limit is MaxMemory, or less if the process has less room.
func (j *Job) limit() float64 {
	if j.MaxMemory == DefaultMaxMemory {
		return min(DefaultMaxMemory, j.room()/heapGrowth)
	}
	return min(float64(j.MaxMemory), j.room())
}

// Afford fails if that many bytes, beside those held, would pass the limit.
// Sizes are floats because an absurd request can overflow an integer.
func (j *Job) Afford(bytes float64, what string) error {
	need := bytes + float64(j.held.Load())
	if need <= min(smallJob, float64(j.MaxMemory)) {
		return nil
	}
	limit := j.limit()
	if need <= limit {
		return nil
	}
	remedy := "make the job smaller or raise max_memory="
	if need > j.room() {
		remedy = fmt.Sprintf("this process has only %s left, so make the job smaller", size(j.room()))
	}
	return fmt.Errorf("%s would take %s of working memory and the limit is %s; %s", what, size(need), size(limit),
		remedy)
}

// Hold is [Job.Afford] for memory that stays in use until the job ends.
func (j *Job) Hold(bytes float64, what string) error {
	if err := j.Afford(bytes, what); err != nil {
		return err
	}
	j.held.Add(int64(bytes))
	return nil
}

func size(bytes float64) string {
	for _, unit := range []string{"bytes", "KiB", "MiB"} {
		if bytes < 1000 {
			return fmt.Sprintf("%.3g %s", bytes, unit)
		}
		bytes /= 1024
	}
	return fmt.Sprintf("%.4g GiB", bytes)
}
