// Package cli is the psyql shell: flags, scripts, dot commands and the prompt.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/render"
	"github.com/psyql/psyql/extension"
)

const (
	exitFailure     = 1
	exitInterrupted = 130 // 128 + SIGINT
)

// Main runs the shell and returns its exit status. args leaves out the
// program's name.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	err := run(args, stdin, stdout, stderr)
	if err == nil {
		return 0
	}
	tell(stderr, "Error: %v", err)
	if errors.Is(err, errInterrupted) {
		return exitInterrupted
	}
	return exitFailure
}

// tell writes a message, which may quote users' text, to standard error.
func tell(stderr io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(stderr, render.Printable(fmt.Sprintf(format, args...))) // nowhere left to report a failure
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	inv, err := parseArguments(args)
	switch {
	case err != nil:
		return err
	case inv.help:
		_, err = fmt.Fprintf(stdout, usage, new(invocation).flagSet().FlagUsages())
		return err
	case inv.version:
		sqliteVersion, _, _ := sqlite3.Version()
		_, err = fmt.Fprintf(stdout, "psyql %s (SQLite %s)\n", extension.Version, sqliteVersion)
		return err
	}
	if err := extension.Register(); err != nil {
		return err
	}

	// Listening stops in the background, because it waits for the signal thread.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer func() { go stop() }()
	db, err := database.Open(ctx, inv.database, inv.readOnly)
	if err != nil {
		return explainInterrupt(ctx, err)
	}
	s := newShell(db, inv.readOnly, stdout, stderr)
	if s.bar != nil {
		extension.OnProgress(func(p extension.Progress) { s.bar.Update(p.Function+": "+p.Stage, p.Done, p.Total) })
		defer extension.OnProgress(nil)
	}
	return s.close(s.start(ctx, inv, stdin))
}

func (s *shell) start(ctx context.Context, inv *invocation, stdin io.Reader) error {
	for _, text := range slices.Concat(inv.setup, inv.scripts) {
		place := ""
		if strings.Contains(strings.TrimSpace(text), "\n") {
			place = "line"
		}
		if err := s.runScript(ctx, strings.NewReader(text), place); err != nil {
			return err
		}
	}
	switch {
	case len(inv.scripts) > 0:
		return nil
	case stdin == os.Stdin && isTerminal(stdin) && isTerminal(s.stdout): // the line editor knows no other streams
		return s.converse(inv.database)
	}
	return s.runScript(ctx, interruptibleReader{ctx, stdin}, "line")
}
