package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/psyql/psyql/cli/internal/importer"
	"github.com/psyql/psyql/cli/internal/render"
)

const plainHelpWidth = 100 // where there is no terminal to ask

func (s *shell) help(ctx context.Context, args []string) error {
	width := cmp.Or(s.width(), plainHelpWidth)
	functions, err := s.functionNames(ctx)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return s.printText(ctx, overview(functions, width)...)
	}

	topic := strings.ToLower(strings.TrimRight(args[0], "()"))
	entries, err := s.db.Texts(ctx, "SELECT kind, name, help FROM psyql_help WHERE function = ?", topic)
	if err != nil {
		return err
	} else if len(entries) > 0 {
		return s.printText(ctx, functionHelp(entries, width)...)
	}
	command, err := findDotCommand("." + strings.TrimPrefix(topic, "."))
	if err != nil {
		return fmt.Errorf("no help on %q: name a dot command or one of %s", args[0], strings.Join(functions, ", "))
	}
	lines := []string{command.usage(), "  " + command.help}
	if command.name == ".import" {
		lines = append(lines, "", strings.TrimRight(importFlags(new(importer.Options)).FlagUsagesWrapped(width), "\n"))
	}
	return s.printText(ctx, lines...)
}

func (s *shell) functionNames(ctx context.Context) ([]string, error) {
	return s.db.List(ctx, "SELECT DISTINCT function FROM psyql_help ORDER BY 1")
}

func overview(functions []string, width int) []string {
	var commands [][2]string
	for _, command := range dotCommands() {
		commands = append(commands, [2]string{command.usage(), command.help})
	}
	lines := append([]string{"Commands:"}, render.Definitions(commands, width)...)
	lines = append(lines, "", "Functions (.help NAME explains one):")
	for _, line := range render.Grid(functions, width-2) {
		lines = append(lines, "  "+line)
	}
	return lines
}

// functionHelp lays out a function's (kind, name, help) rows of psyql_help.
func functionHelp(entries [][]string, width int) []string {
	var lines []string
	byKind := map[string][][2]string{}
	for _, entry := range entries {
		switch kind, name, help := entry[0], entry[1], entry[2]; kind {
		case "function":
			lines = append(append(lines, name), render.Definitions([][2]string{{"", help}}, width)...)
		case "option":
			byKind[kind] = append(byKind[kind], [2]string{name + "=", help})
		default:
			byKind[kind] = append(byKind[kind], [2]string{name, help})
		}
	}
	for _, section := range [][2]string{
		{"argument", "Arguments:"}, {"option", "Options, each its own 'key=value' argument:"}, {"column", "Columns:"},
	} {
		if pairs := byKind[section[0]]; len(pairs) > 0 {
			lines = append(append(lines, "", section[1]), render.Definitions(pairs, width)...)
		}
	}
	return lines
}
