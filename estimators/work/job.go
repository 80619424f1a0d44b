// Package work runs an estimator on several cores, within a memory limit, so
// that another goroutine can watch it and cancel it.
package work

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
)

// DefaultMaxMemory is the limit on working memory of a new [Job], in bytes.
const DefaultMaxMemory = 4 << 30

// Job is the resources of one computation. Results never depend on Threads.
type Job struct {
	Threads   int
	MaxMemory int64

	ctx      context.Context
	held     *atomic.Int64
	progress *atomic.Pointer[Progress]
}

// Progress says how far a job has come. Total is 0 where the end is not known.
type Progress struct {
	Stage       string
	Done, Total int64
}

// New returns a job that uses every core and stops when ctx is cancelled.
func New(ctx context.Context) *Job {
	return &Job{runtime.GOMAXPROCS(0), DefaultMaxMemory, ctx, new(atomic.Int64), new(atomic.Pointer[Progress])}
}

// Share returns the job for each of n computations that [Job.Each] runs side
// by side: they divide the threads and the memory that is not held.
func (j *Job) Share(n int) *Job {
	share, held := *j, j.held.Load()
	n = max(1, min(n, j.Threads))
	share.Threads, share.MaxMemory = j.Threads/n, held+(j.MaxMemory-held)/int64(n)
	return &share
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

// Afford fails if that many bytes, beside those held, would pass the limit.
// Sizes are floats because an absurd request can overflow an integer.
func (j *Job) Afford(bytes float64, what string) error {
	if need := bytes + float64(j.held.Load()); need > float64(j.MaxMemory) {
		return fmt.Errorf("%s would take %s of working memory and the limit is %s; make the job smaller or raise max_memory=",
			what, size(need), size(float64(j.MaxMemory)))
	}
	return nil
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

// Guard returns a panic in run as an error, since one that escapes any
// goroutine would end the program that psyql runs inside.
func Guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, which is a fault in psyql; please report it with the call that caused it: %v", cause)
		}
	}()
	return run()
}
