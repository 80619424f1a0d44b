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
		{".exit", "", 0, 0, "the same as .quit", quit},
		{".headers", "on|off", 1, 1, "start csv, tabs and list output with the column names", (*shell).setHeaders},
		{".help", "[FUNCTION|COMMAND]", 0, 1, "list the commands and functions, or explain one", (*shell).help},
		{
			".import", "[FLAGS] FILE TABLE", 2, many, "load a text file or an xlsx workbook; see .help import",
			(*shell).importFile,
		},
		{".mode", "[MODE]", 0, 1, "show or set the output mode: " + strings.Join(modeNames(), ", "), (*shell).setMode},
		{".models", "", 0, 0, "list the stored models", (*shell).listModels},
		{".once", "FILE", 1, 1, "write the next result to FILE, which may be .xlsx", (*shell).setOnce},
		{".open", "[--readonly] [FILE]", 0, 2, "switch to another database, or to one in memory", (*shell).open},
		{".output", "[FILE]", 0, 1, "write results to FILE, or to the screen again", (*shell).setOutput},
		{".print", "[TEXT...]", 0, many, "print a line of text", (*shell).printWords},
		{".quit", "", 0, 0, "leave the shell", quit},
		{".read", "FILE", 1, 1, "run the script in FILE", (*shell).read},
		{
			".report", "RESPONSES MODEL FILE [KEY=VALUE...]", 3, many, "save psyql_report as an HTML page",
			(*shell).report,
		},
		{".schema", "[PATTERN]", 0, 1, "show the CREATE statements, of tables LIKE PATTERN", (*shell).showSchema},
		{".tables", "[PATTERN]", 0, 1, "list the tables and views, LIKE PATTERN", (*shell).listTables},
		{".timer", "on|off", 1, 1, "tell how long each statement takes", (*shell).setTimer},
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
		} else if strings.HasPrefix(command.name, name) {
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
