package cli

import (
	"bufio"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/progress"
	"github.com/psyql/psyql/cli/internal/render"
	"github.com/psyql/psyql/cli/internal/script"
)

// errQuit unwinds every running script, and is no failure.
var errQuit = errors.New("quit")

var errOnceUnused = errors.New("the file named by .once was not written: no result followed it")

// shell is the state that commands read and change.
type shell struct {
	db       *database.DB
	readOnly bool

	stdout, stderr io.Writer
	buffer         *bufio.Writer
	bar            *progress.Bar
	output, once   *redirection
	onceUsed       bool // the running command has printed something

	mode           render.Mode
	headers, timer setting
	interactive    bool
	readDepth      int // of .read within .read
}

func newShell(db *database.DB, readOnly bool, stdout, stderr io.Writer) *shell {
	return &shell{
		db: db, readOnly: readOnly, mode: render.Modes[0],
		stdout: stdout, stderr: stderr, buffer: bufio.NewWriterSize(nil, 1<<15), bar: newBar(stderr),
	}
}

// close ends the shell after failure, which is nil if all went well.
func (s *shell) close(failure error) error {
	if errors.Is(failure, errQuit) {
		failure = nil
	}
	if s.once != nil && failure == nil {
		failure = errOnceUnused
	}
	failure = s.endRedirection(&s.output, s.endRedirection(&s.once, failure))
	if failure == nil && s.db.InTransaction() {
		s.tell("Note: the open transaction was rolled back, as there was no COMMIT")
	}
	return errors.Join(failure, s.db.Close())
}

// tell writes a line for the user that is no part of the results.
func (s *shell) tell(format string, args ...any) {
	tell(underBar{s.bar, s.stderr}, format, args...)
}

// runScript runs commands as they arrive, up to the first that fails. Unless
// place is empty, it leads the error together with the line's number.
func (s *shell) runScript(ctx context.Context, source io.Reader, place string) error {
	var splitter script.Splitter
	lines := bufio.NewReader(source)
	for ended := false; !ended; {
		line, err := lines.ReadString('\n')
		ended = err == io.EOF
		if err != nil && !ended {
			return err
		}
		if !splitter.Pending() {
			line = strings.TrimPrefix(line, "\ufeff") // Windows editors open a file with it
		}
		commands := splitter.Line(line)
		if ended {
			commands = append(commands, splitter.Finish()...)
		}
		for _, command := range commands {
			err := s.execute(ctx, command)
			if err != nil && place != "" {
				err = fmt.Errorf("%s %d: %w", place, command.Line, err)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// execute runs one command. A pending .once ends with the first command that
// prints or fails.
func (s *shell) execute(ctx context.Context, command script.Command) error {
	s.bar.Reset()
	var err error
	if command.Dot {
		err = s.runDotCommand(ctx, command.Text)
	} else {
		err = s.timed(func() error { return s.query(ctx, command.Text) })
	}
	s.bar.Reset()
	err = explainInterrupt(ctx, err)
	failed := err != nil && !errors.Is(err, errQuit)
	if s.onceUsed || failed {
		s.onceUsed = false
		err = s.endRedirection(&s.once, err)
	}
	return err
}

// timed reports how long work took, under .timer on.
func (s *shell) timed(work func() error) error {
	started := time.Now()
	err := work()
	if s.timer == switchedOn && err == nil {
		s.tell("Run Time: %.3f s", time.Since(started).Seconds())
	}
	return err
}

func (s *shell) query(ctx context.Context, statement string) error {
	return s.db.Query(ctx, func(rows driver.Rows) error { return s.printRows(ctx, rows) }, statement)
}
