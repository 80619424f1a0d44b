package work

import (
	"cmp"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each runs task for every i below n, starting them in rising order. Tasks
// that run at the same time have different worker numbers, all below Threads.
// A task's panic is raised again in the caller, where it can be recovered.
func (j *Job) Each(n int, task func(worker, i int)) error {
	var (
		next     atomic.Int64
		pending  sync.WaitGroup
		panicked atomic.Pointer[any]
	)
	run := func(worker, i int) {
		defer pending.Done()
		defer func() {
			if cause := recover(); cause != nil {
				first := cause
				panicked.CompareAndSwap(nil, &first)
			}
		}()
		if panicked.Load() == nil && j.Err() == nil {
			task(worker, i)
		}
	}
	drain := func(worker int) {
		// The kernels check no bounds. A fault in one then ends the call, and not the host.
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			run(worker, i)
		}
	}
	// Waiting for tasks, not for goroutines, lets the caller finish a small
	// job alone while another core is still waking.
	pending.Add(n)
	for worker := 1; worker < min(j.Threads, n); worker++ {
		go drain(worker)
	}
	drain(0)
	pending.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
	return j.Err()
}

// Ranges is [Job.Each] over consecutive ranges [from, to) of at most size.
func (j *Job) Ranges(n, size int, task func(worker, from, to int)) error {
	return j.Each((n+size-1)/size, func(worker, i int) { task(worker, i*size, min(n, (i+1)*size)) })
}

// Ordered is [Job.Each] with a second phase: the worker that ran task i then
// runs commit i, one at a time and in order. Floating-point sums made in commit
// therefore do not depend on the number of threads.
func (j *Job) Ordered(n int, task, commit func(worker, i int)) error {
	turns := make([]chan struct{}, n+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	broken := make(chan struct{})
	giveUp := sync.OnceFunc(func() { close(broken) })
	return j.Each(n, func(worker, i int) {
		committed := false
		defer func() {
			if !committed {
				giveUp()
			}
		}()
		task(worker, i)
		select {
		case <-turns[i]:
			commit(worker, i)
			committed = true
			close(turns[i+1])
		case <-broken:
		case <-j.ctx.Done():
		}
	})
}

// PerWorker holds one lazily made T for each worker of a job.
type PerWorker[T any] struct {
	made   []*T
	create func() *T
}

// NewPerWorker returns scratch space that create fills on first use.
func NewPerWorker[T any](j *Job, create func() *T) PerWorker[T] {
	return PerWorker[T]{make([]*T, j.Threads), create}
}

// Get returns the worker's own T.
func (p PerWorker[T]) Get(worker int) *T {
	if p.made[worker] == nil {
		p.made[worker] = p.create()
	}
	return p.made[worker]
}

// Try is [Job.Each] for tasks that can fail. It returns the first task's error.
func (j *Job) Try(n int, task func(worker, i int) error) error {
	failures := make([]error, n)
	err := j.Each(n, func(worker, i int) { failures[i] = task(worker, i) })
	return cmp.Or(append(failures, err)...)
}
