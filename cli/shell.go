package cli

import (
	"bufio"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/psyql/psyql/cli/database"
	"github.com/psyql/psyql/cli/render"
	"github.com/psyql/psyql/cli/script"
)

// errQuit unwinds every running script, and is no failure.
var errQuit = errors.New("quit")

// shell is the state that commands read and change.
type shell struct {
	db             *database.DB
	readOnly       bool
	stdout, stderr io.Writer
	buffer         *bufio.Writer
	mode           render.Mode
	headers        bool
}

func newShell(db *database.DB, stdout, stderr io.Writer) *shell {
	return &shell{db: db, stdout: stdout, stderr: stderr, mode: render.Modes[0], buffer: bufio.NewWriterSize(nil, 1<<16)}
}

func (s *shell) close() error {
	return s.db.Close()
}

// runScript runs commands as they arrive, up to the first that fails. Unless
// place is empty, it leads the error together with the line's number.
func (s *shell) runScript(ctx context.Context, source io.Reader, place string) error {
	var splitter script.Splitter
	lines := bufio.NewReader(source)
	for ended := false; !ended; {
		line, err := lines.ReadString('\n')
		if ended = err == io.EOF; err != nil && !ended {
			return err
		}
		commands := splitter.Line(strings.TrimPrefix(line, "\ufeff"))
		if ended {
			commands = append(commands, splitter.Finish()...)
		}
		for _, command := range commands {
			if err := s.execute(ctx, command); err != nil && place != "" {
				return fmt.Errorf("%s %d: %w", place, command.Line, err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *shell) execute(ctx context.Context, command script.Command) error {
	if command.Dot {
		words, err := script.Words(command.Text)
		if err != nil {
			return err
		}
		for _, mode := range render.Modes {
			if len(words) == 2 && words[0] == ".mode" && words[1] == mode.Name {
				s.mode = mode
				return nil
			}
		}
		if len(words) == 2 && words[0] == ".headers" {
			s.headers = words[1] == "on"
			return nil
		}
		return fmt.Errorf("unknown command %s", command.Text)
	}
	return explainInterrupt(ctx, s.db.Query(ctx, func(rows driver.Rows) error {
		if len(rows.Columns()) == 0 {
			return nil
		}
		s.buffer.Reset(interruptibleWriter{ctx, s.stdout})
		return errors.Join(s.mode.Write(s.buffer, rows, render.Options{Headers: s.headers}), s.buffer.Flush())
	}, command.Text))
}
