package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/render"
)

const usage = `Usage: psyql [FLAGS] [DATABASE [SQL...]]

A SQLite shell with psychometric functions. It runs each SQL argument, or else
a script on standard input, or else prompts. Dot commands work in all three.
With no DATABASE it works in memory.

Flags, with one dash or two:
%s
Examples:
  psyql exam.db ".import answers.csv responses"
  psyql exam.db "SELECT item, a, b FROM irt_fit('responses')"
  psyql --csv --header exam.db "SELECT * FROM irt_eap('responses', irt_fit('responses'))"
  psyql exam.db < analysis.sql
  psyql :memory: ".help dina_fit"
`

// invocation is a parsed command line.
type invocation struct {
	database      string
	setup         []string // the shell commands that flags stand for, in order
	scripts       []string
	readOnly      bool
	help, version bool
}

func (inv *invocation) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("psyql", pflag.ContinueOnError)
	flags.SortFlags = false
	alias := func(name, command, help string) {
		actionFlag(flags, name, help, func() { inv.setup = append(inv.setup, command) })
	}
	for _, mode := range render.Modes {
		alias(mode.Name, ".mode "+mode.Name, mode.Help)
	}
	alias("header", ".headers on", "start csv, tabs and list output with the column names")
	alias("noheader", ".headers off", "leave them out (the default)")
	flags.Func("cmd", "run `COMMAND` first; may be repeated", func(command string) error {
		inv.setup = append(inv.setup, command)
		return nil
	})
	actionFlag(flags, "readonly", "never write to a database, opened or attached", func() { inv.readOnly = true })
	actionFlag(flags, "version", "print the version", func() { inv.version = true })
	actionFlag(flags, "help", "print this help", func() { inv.help = true })
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		synonyms := map[string]string{"h": "help", "headers": "header", "noheaders": "noheader"}
		return pflag.NormalizedName(cmp.Or(synonyms[name], name))
	})
	return flags
}

// actionFlag declares a flag that takes no value.
func actionFlag(flags *pflag.FlagSet, name, help string, action func()) {
	flags.BoolFunc(name, help, func(value string) error {
		if value != "true" {
			return fmt.Errorf("write --%s alone", name)
		}
		action()
		return nil
	})
}

func parseArguments(args []string) (*invocation, error) {
	inv := &invocation{database: database.Memory}
	words, err := parseFlags(inv.flagSet(), args)
	if err != nil {
		return nil, fmt.Errorf("%w: see psyql --help", err)
	}
	if len(words) > 0 {
		inv.database = words[0]
		inv.scripts = words[1:]
	}
	return inv, nil
}

// parseFlags parses flags that have one dash, as in sqlite3, or two, and
// returns the other words.
func parseFlags(flags *pflag.FlagSet, args []string) ([]string, error) {
	var flagArgs, words []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case args[i] == "--":
			words = append(words, args[i+1:]...)
			i = len(args)
		// SQL that opens with a "-- comment" is no flag.
		case !strings.HasPrefix(args[i], "-") || name == "" || strings.ContainsAny(name, " \t\n"):
			words = append(words, args[i])
		case flags.Lookup(name) == nil:
			return nil, fmt.Errorf("unknown flag %s", args[i])
		default:
			flagArgs = append(flagArgs, "--"+strings.TrimLeft(args[i], "-"))
			if flags.Lookup(name).NoOptDefVal == "" && !hasValue && i+1 < len(args) {
				i++
				flagArgs = append(flagArgs, args[i])
			}
		}
	}
	return words, flags.Parse(flagArgs)
}
