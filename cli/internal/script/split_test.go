package script

import (
	"reflect"
	"strings"
	"testing"
)

func split(text string) []Command {
	var s Splitter
	var commands []Command
	for line := range strings.Lines(text) {
		commands = append(commands, s.Line(line)...)
	}
	return append(commands, s.Finish()...)
}

const trigger = "CREATE TEMP TRIGGER t AFTER INSERT ON a BEGIN\n SELECT CASE 1 WHEN 1 THEN 2 END;\n DELETE " +
	"FROM b; END ;"

var splitCases = map[string][]Command{
	"":                                   nil,
	" ;; -- nothing;\n/* at; all */":     nil,
	"SELECT 1; SELECT 2":                 {{"SELECT 1;", 1, false}, {"SELECT 2", 1, false}},
	"-- why\n\nSELECT\r\n1;\r\n":         {{"SELECT\r\n1;", 3, false}},
	"SELECT ';', 'it''s;', \";\";":       {{"SELECT ';', 'it''s;', \";\";", 1, false}},
	"SELECT [a;b], `;` /*;*/ --;\n;":     {{"SELECT [a;b], `;` /*;*/ --;\n;", 1, false}},
	"SELECT 'open;\n":                    {{"SELECT 'open;\n", 1, false}},
	"SELECT 1 /*/;*/;":                   {{"SELECT 1 /*/;*/;", 1, false}},
	"  .mode csv\r\n# it's\nSELECT\n.5;": {{".mode csv", 1, true}, {"SELECT\n.5;", 3, false}},
	"/*\n.quit\n*/\n.tables":             {{".tables", 4, true}},
	"BEGIN; END;":                        {{"BEGIN;", 1, false}, {"END;", 1, false}},
	"DROP TRIGGER t; END;":               {{"DROP TRIGGER t;", 1, false}, {"END;", 1, false}},
	"CREATE TABLE trigger(a); END;":      {{"CREATE TABLE trigger(a);", 1, false}, {"END;", 1, false}},
	trigger + "SELECT 1;":                {{trigger, 1, false}, {"SELECT 1;", 3, false}},
	"explain query plan " + trigger:      {{"explain query plan " + trigger, 1, false}},
}

func TestSplit(t *testing.T) {
	for text, want := range splitCases {
		if got := split(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, want %+v", text, got, want)
		}
	}
}

// Commands are pieces of the script, in order and on the lines they claim, and
// each is one command when split again.
func FuzzSplit(f *testing.F) {
	for text := range splitCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.SplitAfter(text, "\n")
		rest := text
		for _, command := range split(text) {
			var found bool
			_, rest, found = strings.Cut(rest, command.Text)
			if !found || command.Text == "" {
				t.Fatalf("%q is not the next piece of the script", command.Text)
			}
			if first, _, _ := strings.Cut(command.Text, "\n"); !strings.Contains(lines[command.Line-1], first) {
				t.Fatalf("%q does not start on line %d", command.Text, command.Line)
			}
			if !command.Dot && strings.ContainsAny(command.Text[:1], ".#") {
				continue // SQL only because it began in the middle of a line
			}
			if again := split(command.Text); len(again) != 1 || again[0].Text != command.Text {
				t.Fatalf("%q splits again into %+v", command.Text, again)
			}
		}
		if word := CursorAt(text).Word; !strings.HasSuffix(text, word) {
			t.Fatalf("the word at the cursor is %q", word)
		}
		if line := OneLine(text); strings.Contains(line, "\n") {
			t.Fatalf("OneLine gives %q", line)
		}
	})
}

func TestOneLine(t *testing.T) {
	for text, want := range map[string]string{
		".print -- it's":                        ".print -- it's",
		"SELECT 1, -- it's one\n  '--' AS b\n;": "SELECT 1, '--' AS b ;",
		"SELECT /* a\n-- b */ 1;":               "SELECT /* a -- b */ 1;",
		"SELECT 'a\nb';":                        "",
	} {
		if got := OneLine(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestCursorAt(t *testing.T) {
	for text, want := range map[string]Cursor{
		"SELECT r.sc":                        {"", 0, "sc"},
		"SELECT ":                            {"", 0, ""},
		"FROM IRT_fit(\n'resp":               {"irt_fit", '\'', "resp"},
		"irt_eap('a(', irt_fit('r'), 'm=a b": {"irt_eap", '\'', "m=a b"},
		"count(*) + \"first n":               {"", '"', "first n"},
		"f('done'":                           {"f", 0, ""},
	} {
		if got := CursorAt(text); got != want {
			t.Errorf("%q gives %+v, want %+v", text, got, want)
		}
	}
}
