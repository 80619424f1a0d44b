// Package work runs an estimator on several cores, within a memory limit, so
// that another goroutine can watch it and cancel it.
package work

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Job is the resources of one computation. Results never depend on Threads.
type Job struct {
	Threads   int
	MaxMemory int64

	ctx      context.Context
	held     *atomic.Int64
	room     func() float64 // what the process had left when the job first asked
	progress *atomic.Pointer[Progress]
}

// Progress says how far a job has come. Total is 0 where the end is not known.
type Progress struct {
	Stage       string
	Done, Total int64
}

// New returns a job that uses every core and stops when ctx is cancelled.
func New(ctx context.Context) *Job {
	return &Job{
		Threads:   runtime.GOMAXPROCS(0),
		MaxMemory: DefaultMaxMemory,
		ctx:       ctx,
		held:      new(atomic.Int64),
		room:      sync.OnceValue(processRoom),
		progress:  new(atomic.Pointer[Progress]),
	}
}

// Share returns the job for each of n computations that [Job.Each] runs side
// by side: they divide the threads and the memory that is not held.
func (j *Job) Share(n int) *Job {
	share := *j
	held := j.held.Load()
	n = max(1, min(n, j.Threads))
	share.Threads = j.Threads / n
	share.MaxMemory = held + (int64(j.limit())-held)/int64(n)
	return &share
}

// Quiet returns the job for a small part of the work, whose reports of progress nobody sees.
func (j *Job) Quiet() *Job {
	quiet := *j
	quiet.progress = new(atomic.Pointer[Progress])
	return &quiet
}

// Err is not nil once the job has been cancelled.
func (j *Job) Err() error { return j.ctx.Err() }

// Report records the job's progress.
func (j *Job) Report(stage string, done, total int) {
	j.progress.Store(&Progress{stage, int64(done), int64(total)})
}

// Progress returns the latest report. Any goroutine may call it.
func (j *Job) Progress() Progress {
	if p := j.progress.Load(); p != nil {
		return *p
	}
	return Progress{Stage: "computing"}
}

// Guard returns a panic in run as an error, since one that escapes any
// goroutine would end the program that psyql runs inside.
func Guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, which is a fault in psyql; "+
				"please report it with the call that caused it: %v", cause)
		}
	}()
	return run()
}
