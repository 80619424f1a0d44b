package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/peterh/liner"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/script"
	"github.com/psyql/psyql/extension"
)

const (
	firstPrompt = "psyql> "
	nextPrompt  = "  ...> "
)

// converse prompts until .quit or Ctrl-D. An error ends only its own command.
func (s *shell) converse(databaseName string) error {
	s.interactive = true
	s.tell("psyql %s. End SQL with a semicolon; .help lists commands and functions.", extension.Version)
	if databaseName == database.Memory {
		s.tell("This database is in memory, and will be lost; .open FILE keeps your work.")
	}
	editor := liner.NewLiner()
	defer func() { _ = editor.Close() }() // it only restores the terminal
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	history := openHistory(editor)

	var splitter script.Splitter
	var typed string // the lines of the unfinished statement
	editor.SetWordCompleter(func(line string, cursor int) (string, []string, string) {
		runes := []rune(line)
		before := string(runes[:cursor])
		word, choices := s.complete(typed + before)
		return before[:max(0, len(before)-len(word))], choices, string(runes[cursor:])
	})
	for {
		prompt := firstPrompt
		if splitter.Pending() {
			prompt = nextPrompt
		}
		line, err := editor.Prompt(prompt)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			splitter.Finish()
			typed = ""
			continue
		case errors.Is(err, io.EOF):
			s.tell("")
			return nil
		case err != nil:
			return err
		}
		commands := splitter.Line(line + "\n")
		typed += line + "\n"
		if !splitter.Pending() {
			history.add(script.OneLine(strings.TrimSpace(typed)))
			typed = ""
		}
		if err := s.runTyped(commands); errors.Is(err, errQuit) {
			return nil
		} else if err != nil {
			s.tell("Error: %v", err)
		}
	}
}

// runTyped runs the commands of one line, which Ctrl-C cancels.
func (s *shell) runTyped(commands []script.Command) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, command := range commands {
		wasInTransaction := s.db.InTransaction()
		if err := s.execute(ctx, command); err != nil {
			if wasInTransaction && !s.db.InTransaction() {
				s.tell("Note: SQLite rolled back the open transaction")
			}
			return err
		}
	}
	return nil
}
