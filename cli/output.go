package cli

import (
	"bufio"
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/render"
	"github.com/psyql/psyql/cli/internal/workbook"
)

// redirection is a file that takes results in place of standard output.
type redirection struct {
	file      *stagedFile
	extension string
	book      *workbook.Writer // if the file is one
}

func (s *shell) redirect(path string) (*redirection, error) {
	if strings.HasPrefix(path, "|") {
		return nil, errors.New("output cannot be piped to a command from here: pipe psyql's own output, or name a file")
	}
	file, err := stageFile(s.db, path)
	if err != nil {
		return nil, err
	}
	r := &redirection{file: file, extension: strings.ToLower(filepath.Ext(path))}
	if r.extension == ".xlsx" {
		r.book, err = workbook.NewWriter()
		if err != nil {
			return nil, file.finish(s.db, err)
		}
	}
	return r, nil
}

// endRedirection empties slot, which is s.once or s.output. It keeps the file
// only if there was no failure, and returns that along with any of its own.
func (s *shell) endRedirection(slot **redirection, failure error) error {
	r := *slot
	*slot = nil
	if r == nil {
		return failure
	}
	if r.book != nil {
		if failure == nil {
			failure = r.book.Save(r.file)
		}
		failure = errors.Join(failure, r.book.Close())
	}
	return r.file.finish(s.db, failure)
}

// redirected returns where the next result goes, or nil for standard output.
func (s *shell) redirected() *redirection {
	if s.once != nil {
		return s.once
	}
	return s.output
}

// printRows writes a statement's result, if it has one.
func (s *shell) printRows(ctx context.Context, rows driver.Rows) error {
	if len(rows.Columns()) == 0 {
		// It may still take many steps, as PRAGMA incremental_vacuum does.
		return database.Each(rows, func([]driver.Value) error { return nil })
	}
	mode := s.mode
	options := render.Options{Headers: s.headers == switchedOn}
	r := s.redirected()
	if r != nil && r.book != nil {
		s.onceUsed = true
		return r.book.Add(rows)
	}
	if r != nil && mode.Name == render.Modes[0].Name {
		// In the default mode the file's name decides, so that scores.csv holds CSV and not a box.
		for _, other := range render.Modes {
			if other.Extension != "" && other.Extension == r.extension {
				mode = other
				options.Headers = s.headers != switchedOff
			}
		}
	}
	options.Width = s.width()
	return s.print(ctx, func(out *bufio.Writer) error { return mode.Write(out, rows, options) })
}

// printText writes lines that come from the database or the help.
func (s *shell) printText(ctx context.Context, lines ...string) error {
	if r := s.redirected(); r != nil && r.book != nil {
		return errors.New("only the results of queries can go into a workbook: end the redirection with .output")
	}
	return s.print(ctx, func(out *bufio.Writer) error {
		for _, line := range lines {
			if s.redirected() == nil && isTerminal(s.stdout) {
				line = render.Printable(strings.NewReplacer("\t", "    ", "\r\n", "\n").Replace(line))
			}
			if _, err := out.WriteString(line + "\n"); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *shell) print(ctx context.Context, write func(*bufio.Writer) error) error {
	s.onceUsed = true
	var target io.Writer = underBar{s.bar, s.stdout}
	if r := s.redirected(); r != nil {
		target = r.file
	}
	s.buffer.Reset(interruptibleWriter{ctx, target})
	err := write(s.buffer)
	if flushErr := s.buffer.Flush(); err == nil {
		return flushErr
	}
	return err
}

// width is what output must fit in, or 0 if it is not bound for a terminal.
func (s *shell) width() int {
	if s.redirected() != nil {
		return 0
	}
	return terminalWidth(s.stdout)
}
