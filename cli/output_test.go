package cli

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func expectFiles(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	names, _ := filepath.Glob("*")
	for _, name := range names {
		content, _ := os.ReadFile(name)
		got[name] = string(content)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestRedirection(t *testing.T) {
	inScratchFolder(t, map[string]string{"a.csv": "old"})
	trial{stdin: `.once a.csv
CREATE TABLE t AS SELECT 0.12345 x; SELECT * FROM t;
.output log.txt
.mode list
SELECT 1;
.once b.csv
SELECT 2, 3;
.tables
.output
SELECT 4;
.output c.txt
SELECT 5;`, stdout: "4\n"}.check(t)
	expectFiles(t, map[string]string{"a.csv": "x\n0.12345\n", "log.txt": "1\nt\n", "b.csv": "2|3\n", "c.txt": "5\n"})
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	old := map[string]string{"a.csv": "old", "a.xlsx": "old"}
	inScratchFolder(t, old)
	for _, command := range []string{".once a.csv", ".output a.csv", ".once a.xlsx"} {
		trial{
			args:   []string{":memory:", command, "SELECT 1 UNION ALL SELECT json('{')"},
			stderr: "Error: malformed JSON\n",
		}.check(t)
	}
	trial{stdin: ".once a.csv", stderr: "Error: " + errOnceUnused.Error() + "\n"}.check(t)
	expectFiles(t, old)
}

func TestOutputNeverReplacesAnOpenDatabase(t *testing.T) {
	inScratchFolder(t, nil)
	output(t, "exam.db", "CREATE TABLE t AS SELECT 7", "ATTACH 'bank.db' AS bank", "CREATE TABLE bank.u AS SELECT 8")
	if err := os.Link("exam.db", "link.csv"); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"./exam.db", "link.csv", "exam.db-journal", "exam.db-wal", "bank.db"} {
		for _, command := range []string{".once ", ".output ", ".report r m "} {
			trial{args: []string{"exam.db", "ATTACH 'bank.db' AS bank", command + name, "SELECT 1"},
				stderr: "Error: " + name + " belongs to the open database: name another file\n"}.check(t)
		}
	}
	trial{args: []string{"exam.db", ".once bank.db", ".open bank.db", "SELECT 1"},
		stderr: "Error: bank.db belongs to the open database: name another file\n"}.check(t)
	trial{args: []string{"-csv", "exam.db", "ATTACH 'bank.db' AS bank", "SELECT * FROM t, u"}, stdout: "7,8\n"}.check(t)
}

func TestWorkbookKeepsTextAsText(t *testing.T) {
	inScratchFolder(t, nil)
	const query = `SELECT '=1+1' "=a", '@SUM(A1)' b, '007' c, 1234567890123456789 d, 1.0 / 3 e, NULL f, 7 g, ` +
		`'_x0041_ <&> 张' h`
	output(t, ":memory:", ".output two.xlsx", query, "SELECT 'second' i")
	trial{
		args: []string{
			"-json", ":memory:", ".import --sheet Sheet1 two.xlsx t", ".import --sheet Sheet2 two.xlsx u",
			"SELECT * FROM t, u",
		},
		stdout: `[{"=a":"=1+1","b":"@SUM(A1)","c":"007","d":"1234567890123456789","e":0.333333333333333,` +
			`"f":null,"g":7,"h":"_x0041_ <&> 张","i":"second"}]` + "\n",
		stderr: "Note: two.xlsx: column f has no values: if it holds formulas, " +
			"open and save the file in a spreadsheet first\n",
	}.check(t)

	book, err := excelize.OpenFile("two.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	for cell := range strings.FieldsSeq("A1 A2 B2 C2 D2") {
		formula, _ := book.GetCellFormula("Sheet1", cell)
		if kind, _ := book.GetCellType("Sheet1", cell); formula != "" || kind != excelize.CellTypeInlineString {
			t.Errorf("%s has type %v and formula %q", cell, kind, formula)
		}
	}
	trial{args: []string{":memory:", ".once big.xlsx", "SELECT hex(zeroblob(20000)) json"},
		stderr: "Error: row 1, column json: a cell holds at most 32767 characters: " +
			"write a .csv or .json file instead\n"}.check(t)
}
