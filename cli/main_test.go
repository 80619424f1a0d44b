package cli

import (
	"os"
	"strings"
	"testing"
)

// shellProcess in the environment makes the test binary act as the shell, for
// the tests that send it signals.
const shellProcess = "PSYQL_TEST_SHELL"

func TestMain(m *testing.M) {
	if os.Getenv(shellProcess) != "" {
		os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// trial is one run of the shell, and all that it should print.
type trial struct {
	args           []string
	stdin          string
	stdout, stderr string
}

func (s trial) check(t *testing.T) {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Main(s.args, strings.NewReader(s.stdin), &stdout, &stderr)
	wantStatus := 0
	if strings.Contains(s.stderr, "Error: ") {
		wantStatus = exitFailure
	}
	if status != wantStatus || stdout.String() != s.stdout || stderr.String() != s.stderr {
		t.Errorf("%q with input %q: status %d\nstdout %q\n  want %q\nstderr %q\n  want %q", s.args, s.stdin, status,
			&stdout, s.stdout, &stderr, s.stderr)
	}
}

// output runs the shell, which must succeed.
func output(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if Main(args, strings.NewReader(""), &stdout, &stderr) != 0 {
		t.Fatalf("%q: %s", args, &stderr)
	}
	return stdout.String()
}

// inScratchFolder moves the test to a new folder that holds the given names and contents.
func inScratchFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFlags(t *testing.T) {
	for _, s := range []trial{
		{args: []string{":memory:", "SELECT 1 a"}, stdout: "┌───┐\n│ a │\n├───┤\n│ 1 │\n└───┘\n"},
		{
			args:   []string{"--csv", "--header", ":memory:", "SELECT 1 a, 2.0 b", "SELECT 3 c"},
			stdout: "a,b\n1,2.0\nc\n3\n",
		},
		{args: []string{":memory:", "-headers", "-json", "-list", "-- why\nSELECT 1 a, 2 b"}, stdout: "a|b\n1|2\n"},
		{
			args:   []string{"-cmd", ".mode tabs", "--cmd=SELECT 1, 2", "-cmd", "--\nSELECT 3"},
			stdin:  "SELECT 4",
			stdout: "1\t2\n3\n4\n",
		},
		{args: []string{"-csv", ":memory:", "SELECT 1"}, stdin: "SELECT 2;", stdout: "1\n"},
		{args: []string{"-cvs"}, stderr: "Error: unknown flag -cvs: see psyql --help\n"},
		{args: []string{"-cmd"}, stderr: "Error: flag needs an argument: --cmd: see psyql --help\n"},
	} {
		s.check(t)
	}
	if help := output(t, "-h"); !strings.Contains(help, "--readonly") || !strings.Contains(help, "Examples:") {
		t.Errorf("the help is %s", help)
	}
}

func TestScripts(t *testing.T) {
	inScratchFolder(t, map[string]string{
		"inner.sql": "\ufeffSELECT 2;\r\nSELECT nothing;\r\n",
		"loop.sql":  ".read loop.sql",
		"quit.sql":  ".quit\nSELECT 1;",
	})
	for _, s := range []trial{
		{
			stdin:  "SELECT 1;\n\n-- next\nSELECT\n  x;\nSELECT 3;",
			stdout: "1\n",
			stderr: "Error: line 4: no such column: x\n",
		},
		{
			stdin:  "SELECT 1;\n.read inner.sql\nSELECT 3;",
			stdout: "1\n2\n",
			stderr: "Error: line 2: inner.sql line 2: near \"nothing\": syntax error\n",
		},
		{stdin: ".read quit.sql\nSELECT 2;"},
		{stdin: "SELECT 1 UNION ALL SELECT json('{');", stdout: "1\n", stderr: "Error: line 1: malformed JSON\n"},
		{
			stdin:  "SELECT 1\x00 WHERE 0;",
			stderr: "Error: line 1: the statement holds a NUL byte: save the script as UTF-8 text\n",
		},
		{stdin: "SELECT \"\x1b[2J\".a;", stderr: "Error: line 1: no such column: \\x1b[2J.a\n"},
		{stdin: "BEGIN;", stderr: "Note: the open transaction was rolled back, as there was no COMMIT\n"},
		{
			stdin: "CREATE TABLE t(d DATE, s TIMESTAMP, b BOOLEAN); INSERT INTO t VALUES ('1 May', 17, 5); " +
				"SELECT * FROM t",
			stdout: "1 May,17,5\n",
		},
		{
			stdin: "PRAGMA auto_vacuum = 2; CREATE TABLE t AS SELECT zeroblob(99999); DROP TABLE t; " +
				"PRAGMA incremental_vacuum; PRAGMA freelist_count",
			stdout: "0\n",
		},
		{stdin: ".frob", stderr: "Error: line 1: unknown command .frob: .help lists the commands\n"},
		{stdin: ".o", stderr: "Error: line 1: .o could be .once or .open or .output: type more of it\n"},
		{stdin: ".once my file", stderr: "Error: line 1: usage: .once FILE (put quotes around a name with spaces)\n"},
		{
			stdin:  ".head on;\n.mode\n.print a 'b  c'\nSELECT 1 n;\n.mode wide",
			stdout: "current output mode: csv\na b  c\nn\n1\n",
			stderr: "Error: line 5: unknown mode \"wide\": choose one of box, csv, tabs, json, markdown, list\n",
		},
	} {
		s.args = []string{"-csv"}
		s.check(t)
	}
	trial{args: []string{":memory:", ".read loop.sql"},
		stderr: "Error: " + strings.Repeat("loop.sql line 1: ",
			deepestRead) + "scripts are nested 20 deep: does loop.sql read itself?\n"}.check(t)
}

func TestDatabases(t *testing.T) {
	inScratchFolder(t, map[string]string{"text.csv": strings.Repeat("a,b\n", 50)})
	const odd = "50% #1.db"
	for _, s := range []trial{
		{
			args: []string{
				odd, "CREATE TABLE t(a); CREATE INDEX i ON t(a); CREATE VIEW v AS SELECT 1; CREATE TEMP TABLE u(b)",
				".tables", ".schema t", ".schema u",
			},
			stdout: "t\nv\ntemp.u\nCREATE TABLE t(a);\nCREATE INDEX i ON t(a);\nCREATE TABLE u(b); -- in temp\n",
		},
		{args: []string{":memory:", ".open '" + odd + "'", ".tables v%", ".open", ".tables"}, stdout: "v\n"},
		{args: []string{"-readonly", odd, "DROP TABLE t"}, stderr: "Error: attempt to write a readonly database\n"},
		{
			args:   []string{"-readonly", ":memory:", ".open '" + odd + "'", "DROP TABLE t"},
			stderr: "Error: attempt to write a readonly database\n",
		},
		{
			args:   []string{odd, "BEGIN", ".open other.db"},
			stderr: "Error: a transaction is open: COMMIT or ROLLBACK before .open\n",
		},
		{args: []string{"text.csv"}, stderr: "Error: cannot open \"text.csv\": file is not a database\n"},
		{
			args: []string{odd, ".models"},
			stderr: "Error: this database has no stored models: run SELECT psyql_init(), " +
				"then insert a fit into psyql_models\n",
		},
	} {
		s.check(t)
	}
	if _, err := os.Stat(odd); err != nil {
		t.Error(err)
	}
}

func TestImportCommand(t *testing.T) {
	inScratchFolder(t, map[string]string{"my quiz.txt": "Quiz\nid:x\n7:1.234\nmean:1.234\n"})
	trial{
		args: []string{
			"-json", ":memory:", ".import -separator : 'my quiz.txt' temp.t --decimal=point --skip-last 1 --text id",
			"SELECT * FROM temp.t",
		},
		stdout: `[{"id":"7","x":1.234}]` + "\n",
		stderr: "Note: my quiz.txt: skipped line 1, above the header: \"Quiz\"\n",
	}.check(t)
	trial{
		args:   []string{":memory:", ".import --fill t"},
		stderr: "Error: usage: .import [FLAGS] FILE TABLE (put quotes around a name with spaces)\n",
	}.check(t)
}
