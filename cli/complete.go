package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/importer"
	"github.com/psyql/psyql/cli/internal/script"
)

const keywords = `ALTER ATTACH BEGIN BETWEEN CASE COMMIT CREATE DELETE DESC DISTINCT DROP ELSE EXISTS EXPLAIN FROM GROUP
	HAVING INDEX INSERT INTO JOIN LEFT LIKE LIMIT NULL ORDER PRAGMA REPLACE ROLLBACK SELECT TABLE TEMP THEN UNION UPDATE
	USING VALUES VIEW WHEN WHERE WITH`

// completionWait keeps Tab from hanging on a locked database.
const completionWait = 300 * time.Millisecond

// complete returns the word at the end of what was typed, and what it could
// become. Whatever cannot be looked up is simply not offered.
func (s *shell) complete(typed string) (word string, choices []string) {
	ctx, cancel := context.WithTimeout(context.Background(), completionWait)
	defer cancel()
	if command := strings.TrimLeft(typed, " "); strings.HasPrefix(command, ".") {
		word, choices = s.dotChoices(ctx, command)
	} else {
		word, choices = s.sqlChoices(ctx, typed)
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool {
		// A name may have gained a quote that the user did not type.
		return !strings.HasPrefix(strings.ToLower(strings.TrimPrefix(choice, `"`)), strings.ToLower(word))
	})
	slices.Sort(choices)
	return word, slices.Compact(choices)
}

func (s *shell) sqlChoices(ctx context.Context, typed string) (string, []string) {
	cursor := script.CursorAt(typed)
	tables, _ := s.tableNames(ctx, "%")
	if cursor.Quote == '\'' {
		if _, value, isOption := strings.Cut(cursor.Word, "="); isOption {
			return value, append(s.columnNames(ctx, tables, typed), tables...)
		}
		options, _ := s.db.List(ctx, "SELECT name || '=' FROM psyql_help WHERE kind = 'option' AND function = ?",
			cursor.Function)
		models, _ := s.db.List(ctx, "SELECT name FROM psyql_models")
		return cursor.Word, slices.Concat(options, tables, models)
	}

	names := s.columnNames(ctx, tables, typed)
	for _, table := range tables {
		names = append(names, table[strings.Index(table, ".")+1:])
	}
	if cursor.Quote != 0 {
		return cursor.Word, names
	}
	for i, name := range names {
		if !script.IsName(name) {
			names[i] = database.QuoteName(name)
		}
	}
	functions, _ := s.functionNames(ctx)
	for _, function := range functions {
		names = append(names, function+"(")
	}
	results, _ := s.db.List(ctx, "SELECT name FROM psyql_help WHERE kind = 'column' AND instr(lower(?), function)",
		typed)
	words := keywords
	if cursor.Word == strings.ToLower(cursor.Word) {
		words = strings.ToLower(keywords)
	}
	return cursor.Word, slices.Concat(names, results, strings.Fields(words))
}

// columnNames lists the columns of the tables that the statement names, or of
// all tables while it names none.
func (s *shell) columnNames(ctx context.Context, tables []string, typed string) []string {
	named := slices.DeleteFunc(slices.Clone(tables), func(table string) bool {
		return !strings.Contains(strings.ToLower(typed), strings.ToLower(table))
	})
	if len(named) > 0 {
		tables = named
	}
	var names []string
	for _, table := range tables {
		columns, _ := s.db.List(ctx, "SELECT name FROM pragma_table_info(?)", table[strings.Index(table, ".")+1:])
		names = append(names, columns...)
	}
	return names
}

func (s *shell) dotChoices(ctx context.Context, typed string) (word string, choices []string) {
	name, _, hasArguments := strings.Cut(typed, " ")
	word = typed[strings.LastIndex(typed, " ")+1:]
	if !hasArguments {
		for _, command := range dotCommands() {
			choices = append(choices, command.name+" ")
		}
		return word, choices
	}
	command, err := findDotCommand(name)
	if err != nil {
		return word, nil
	}
	takes := func(argument string) bool { return strings.Contains(command.arguments, argument) }
	switch {
	case takes("on|off"):
		return word, []string{"on", "off"}
	case takes("[MODE]"):
		return word, modeNames()
	case takes("FUNCTION"):
		choices, _ = s.functionNames(ctx)
	case takes("FLAGS") && strings.HasPrefix(word, "-"):
		importFlags(new(importer.Options)).VisitAll(func(flag *pflag.Flag) {
			choices = append(choices, "--"+flag.Name+" ")
		})
	case takes("TABLE") || takes("PATTERN") || takes("RESPONSES"):
		choices, _ = s.tableNames(ctx, "%")
	}
	if takes("FILE") {
		choices = append(choices, fileNames(word)...)
	}
	return word, choices
}

func fileNames(typed string) []string {
	folder, _ := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(folder))
	var names []string
	for _, entry := range entries {
		name := folder + entry.Name()
		if entry.IsDir() {
			name += string(filepath.Separator)
		} else if strings.Contains(name, " ") {
			name = `"` + name + `"`
		}
		names = append(names, name)
	}
	return names
}
