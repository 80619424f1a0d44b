package function

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// Progress is a report on a call that is taking a while.
type Progress struct {
	// Function is the SQL function, and Stage what it is doing, such as reading or fitting.
	Function, Stage string
	// Done counts rows or steps, out of Total unless that is 0.
	Done, Total int64
	Elapsed     time.Duration
}

// Watcher, unless it is nil, gets the progress of every call in the process.
var Watcher atomic.Pointer[func(Progress)]

// Watch reports progress if it is time to.
func (c *Call) Watch() {
	if watcher := Watcher.Load(); watcher != nil && time.Since(c.watched) >= host.ListenEvery/2 {
		p := c.Job.Progress()
		c.watched = time.Now()
		(*watcher)(Progress{c.function.Name, p.Stage, p.Done, p.Total, c.watched.Sub(c.began)})
	}
}

// Compute is [host.Await] with reports of progress. An interrupted task ends at its next look at the job.
func Compute[T any](c *Call, task func() (T, error)) (T, error) {
	if c.here {
		return task()
	}
	return host.Await(c.Conn, c.Watch, task)
}

// StayHere has [Compute] run on the calling thread alone, which then listens for
// an interrupt whenever the task looks at the job. For one person's answers,
// waking another thread would take longer than the work.
func (c *Call) StayHere() {
	limit := c.Job.MaxMemory
	c.Job = work.New(&listener{Context: context.Background(), conn: c.Conn, asked: c.began})
	c.here = true
	c.Job.Threads = 1
	c.Job.MaxMemory = limit
}

// listener is a context for the calling thread, which ends when the host interrupts.
type listener struct {
	context.Context
	conn  host.Conn
	asked time.Time
	err   error
}

func (l *listener) Err() error {
	if l.err == nil && time.Since(l.asked) >= host.ListenEvery {
		l.asked = time.Now()
		if l.conn.Interrupted() {
			l.err = host.ErrInterrupted
		}
	}
	return l.err
}
