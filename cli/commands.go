package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/psyql/psyql/cli/internal/script"
)

// dotCommand is declared once, for running, .help and completion.
type dotCommand struct {
	name, arguments string
	least, most     int // words after the name
	help            string
	run             func(s *shell, ctx context.Context, args []string) error
}

const many = math.MaxInt

func dotCommands() []dotCommand {
	quit := func(*shell, context.Context, []string) error { return errQuit }
	return []dotCommand{
		{name: ".exit", run: quit, help: "the same as .quit"},
		{
			name: ".headers", arguments: "on|off", least: 1, most: 1, run: (*shell).setHeaders,
			help: "start csv, tabs and list output with the column names",
		},
		{
			name: ".help", arguments: "[FUNCTION|COMMAND]", most: 1, run: (*shell).help,
			help: "list the commands and functions, or explain one",
		},
		{
			name: ".import", arguments: "[FLAGS] FILE TABLE", least: 2, most: many, run: (*shell).importFile,
			help: "load a text file or an xlsx workbook; see .help import",
		},
		{
			name: ".mode", arguments: "[MODE]", most: 1, run: (*shell).setMode,
			help: "show or set the output mode: " + strings.Join(modeNames(), ", "),
		},
		{name: ".models", run: (*shell).listModels, help: "list the stored models"},
		{
			name: ".once", arguments: "FILE", least: 1, most: 1, run: (*shell).setOnce,
			help: "write the next result to FILE, which may be .xlsx",
		},
		{
			name: ".open", arguments: "[--readonly] [FILE]", most: 2, run: (*shell).open,
			help: "switch to another database, or to one in memory",
		},
		{
			name: ".output", arguments: "[FILE]", most: 1, run: (*shell).setOutput,
			help: "write results to FILE, or to the screen again",
		},
		{name: ".print", arguments: "[TEXT...]", most: many, run: (*shell).printWords, help: "print a line of text"},
		{name: ".quit", run: quit, help: "leave the shell"},
		{name: ".read", arguments: "FILE", least: 1, most: 1, run: (*shell).read, help: "run the script in FILE"},
		{
			name: ".report", arguments: "RESPONSES MODEL FILE [KEY=VALUE...]", least: 3, most: many,
			run:  (*shell).report,
			help: "save psyql_report as an HTML page",
		},
		{
			name: ".schema", arguments: "[PATTERN]", most: 1, run: (*shell).showSchema,
			help: "show the CREATE statements, of tables LIKE PATTERN",
		},
		{
			name: ".tables", arguments: "[PATTERN]", most: 1, run: (*shell).listTables,
			help: "list the tables and views, LIKE PATTERN",
		},
		{
			name: ".timer", arguments: "on|off", least: 1, most: 1, run: (*shell).setTimer,
			help: "tell how long each statement takes",
		},
	}
}

func (c dotCommand) usage() string {
	return strings.TrimSpace(c.name + " " + c.arguments)
}

// findDotCommand takes a name or, as sqlite3 does, enough of its start.
func findDotCommand(name string) (dotCommand, error) {
	var found dotCommand
	var candidates []string
	for _, command := range dotCommands() {
		if command.name == name {
			return command, nil
		}
		if strings.HasPrefix(command.name, name) {
			found = command
			candidates = append(candidates, command.name)
		}
	}
	switch len(candidates) {
	case 0:
		return found, fmt.Errorf("unknown command %s: .help lists the commands", name)
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("%s could be %s: type more of it", name, strings.Join(candidates, " or "))
}

func (s *shell) runDotCommand(ctx context.Context, text string) error {
	words, err := script.Words(strings.TrimSuffix(text, ";")) // a habit that carries over from SQL
	if err != nil {
		return err
	}
	command, err := findDotCommand(words[0])
	if err != nil {
		return err
	}
	if args := words[1:]; len(args) < command.least || len(args) > command.most {
		err = errUsage
	} else {
		err = command.run(s, ctx, args)
	}
	if errors.Is(err, errUsage) {
		return fmt.Errorf("usage: %s (put quotes around a name with spaces)", command.usage())
	}
	return err
}

// errUsage is a command's answer to the wrong number of words.
var errUsage = errors.New("usage")
