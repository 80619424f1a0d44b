package cli

import (
	"context"
	"errors"
	"io"
)

var errInterrupted = errors.New("interrupted")

// explainInterrupt replaces whatever error Ctrl-C caused with errInterrupted.
func explainInterrupt(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

// interruptibleReader gives up on a pipe that stays silent after Ctrl-C. The
// abandoned read may yet finish, so it has a buffer of its own.
type interruptibleReader struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptibleReader) Read(p []byte) (int, error) {
	var (
		n      int
		err    error
		buffer = make([]byte, len(p))
		done   = make(chan struct{})
	)
	go func() {
		n, err = r.source.Read(buffer)
		close(done)
	}()
	select {
	case <-done:
		return copy(p, buffer[:n]), err
	case <-r.ctx.Done():
		return 0, errInterrupted
	}
}

// interruptibleWriter stops a long table that was read before Ctrl-C.
type interruptibleWriter struct {
	ctx    context.Context
	target io.Writer
}

func (w interruptibleWriter) Write(p []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, errInterrupted
	}
	return w.target.Write(p)
}
