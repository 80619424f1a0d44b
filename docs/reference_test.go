package docs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/sqlfuncs/function"
)

const (
	referencePage = "reference.md"
	referenceHead = "# SQL reference\n\n" +
		"This page is generated from the functions' declarations by `make generate`; " +
		"`psyql_help` and the shell's `.help` hold the same lines. " +
		"[Input](input.md) describes the arguments, and [flags](flags.md) the warnings.\n\n" +
		"Options follow the arguments, each as its own `'key=value'`. " +
		"Keys and fixed values ignore case, and any argument may be a bound parameter. " +
		"The examples use the tables of `testdata/load.sql`.\n\n"
)

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

func writeOptions(page *strings.Builder, specs []function.Option) {
	page.WriteString("\n| option | |\n|---|---|\n")
	for _, spec := range specs {
		fmt.Fprintf(page, "| `%s=%s` | %s |\n", spec.Key, cell(spec.Shape), cell(spec.Meaning()))
	}
}

func writeFunction(page *strings.Builder, f *function.Function, output string) {
	fmt.Fprintf(page, "\n### `%s`\n\n%s *%s%s.*\n",
		f.Signature(), f.Help, strings.ToUpper(f.Forms()[:1]), f.Forms()[1:])
	fmt.Fprintf(page, "\n```sql\n%s;\n```\n\n```text\n%s```\n", f.Example, output)
	if len(f.Arguments) > 0 {
		page.WriteString("\n| argument | |\n|---|---|\n")
	}
	for _, argument := range f.Arguments {
		fmt.Fprintf(page, "| `%s` | %s |\n", argument.Name, cell(argument.Help))
	}
	own, reads := f.Options, len(f.Arguments) > 0 && f.Arguments[0].Name == "responses"
	if reads {
		own = slices.DeleteFunc(slices.Clone(own), func(s function.Option) bool {
			return slices.ContainsFunc(sqlfuncs.ReadingOptions(), func(common function.Option) bool {
				return common.Key == s.Key && common.Help == s.Help
			})
		})
	}
	if len(own) > 0 {
		writeOptions(page, own)
	}
	if reads {
		page.WriteString("\nIt takes the [options of every reader of responses]" +
			"(#options-of-every-reader-of-responses).\n")
	}
	if f.Table != nil {
		page.WriteString("\n| column | |\n|---|---|\n")
		for _, column := range f.Table.Columns {
			fmt.Fprintf(page, "| `%s` | %s |\n", column.Name, cell(column.Help))
		}
	}
}

// TestReference also runs every function's example.
func TestReference(t *testing.T) {
	path, err := filepath.Abs(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	page.WriteString(referenceHead + "| subject | functions |\n|---|---|\n")
	for _, section := range sqlfuncs.Sections() {
		var names []string
		for _, f := range section.Functions {
			names = append(names, "`"+f.Name+"`")
		}
		anchor := strings.ToLower(strings.NewReplacer(" ", "-", ",", "").Replace(section.Title))
		fmt.Fprintf(&page, "| [%s](#%s) | %s |\n", section.Title, anchor, strings.Join(slices.Compact(names), ", "))
	}
	page.WriteString("\n## Options of every reader of responses\n")
	writeOptions(&page, sqlfuncs.ReadingOptions())
	run := shellWithData(t)
	for _, section := range sqlfuncs.Sections() {
		page.WriteString("\n## " + section.Title + "\n")
		for _, f := range section.Functions {
			writeFunction(&page, f, run(f.Example+";"))
		}
	}
	if *update {
		write(t, path, page.String())
	} else if !alike(page.String(), read(t, path)) {
		t.Errorf("%s is out of date: run `make generate`", referencePage)
	}
}

func TestEverythingIsDocumented(t *testing.T) {
	for _, f := range sqlfuncs.All() {
		lines := []string{f.Help}
		for _, argument := range f.Arguments {
			lines = append(lines, argument.Help)
		}
		for _, spec := range f.Options {
			lines = append(lines, spec.Help)
		}
		for i := 0; f.Table != nil && i < len(f.Table.Columns); i++ {
			lines = append(lines, f.Table.Columns[i].Help)
		}
		unfinished := func(line string) bool { return !strings.HasSuffix(line, ".") }
		if !strings.Contains(f.Example, f.Name) || slices.ContainsFunc(lines, unfinished) {
			t.Errorf("%s lacks an example, or a sentence on itself, an argument, an option or a column", f.Name)
		}
	}
	page := read(t, "flags.md")
	for _, name := range response.FlagNames {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("flags.md does not explain %s", name)
		}
	}
}
