package importer

import (
	"context"
	"database/sql/driver"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/psyql/psyql/cli/internal/database"
)

func openDB(t testing.TB, setup ...string) *database.DB {
	db, err := database.Open(t.Context(), database.Memory, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	for _, statement := range setup {
		if err := db.Write(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	return db
}

func writeFile(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "file.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// dump shows table t on one line, with text in quotes and REALs marked r.
func dump(db *database.DB) string {
	var lines []string
	err := db.Query(context.Background(), func(rows driver.Rows) error {
		lines = []string{strings.Join(rows.Columns(), " ")}
		return database.Each(rows, func(row []driver.Value) error {
			cells := make([]string, len(row))
			for i, value := range row {
				switch value.(type) {
				case string:
					cells[i] = fmt.Sprintf("'%s'", value)
				case float64:
					cells[i] = fmt.Sprint(value, "r")
				default:
					cells[i] = fmt.Sprint(value)
				}
			}
			lines = append(lines, strings.Join(cells, " "))
			return nil
		})
	}, "SELECT * FROM t")
	if err != nil {
		return err.Error()
	}
	return strings.Join(lines, " | ")
}

type importCase struct {
	name, file string
	options    Options
	table      string // creates t beforehand
	want       string // its dump
	note       string // part of the notes, which are otherwise expected to be none
	err        string // part of the error
}

func (c importCase) run(t *testing.T) {
	db := openDB(t)
	if c.table != "" {
		db = openDB(t, c.table)
	}
	if c.err != "" {
		c.want = dump(db)
	}
	result, err := Import(t.Context(), db, writeFile(t, c.file), "t", c.options)
	if (err != nil) != (c.err != "") || !strings.Contains(fmt.Sprint(err), c.err) {
		t.Fatalf("error %v, want %q", err, c.err)
	}
	if got := dump(db); got != c.want || db.InTransaction() {
		t.Errorf("got  %s\nwant %s", got, c.want)
	}
	if notes := strings.Join(result.Notes, "\n"); (notes == "") != (c.note == "") || !strings.Contains(notes, c.note) {
		t.Errorf("notes %q, want %q", notes, c.note)
	}
}

func runCases(t *testing.T, cases []importCase) {
	for _, c := range cases {
		t.Run(c.name, c.run)
	}
}

func TestFormsOfOneFile(t *testing.T) {
	const want = "id name x | 1 'Zoë, J' 0.5r | 2 'Li' 1234.5r"
	const clean = "id,name,x\n1,\"Zoë, J\",0.5\n2,Li,1234.5\n"
	var utf16 string
	for _, r := range clean {
		utf16 += string([]byte{byte(r), 0})
	}
	cases := []importCase{
		{name: "clean", file: clean},
		{name: "byte-order mark", file: "\ufeff" + clean},
		{name: "UTF-16", file: "\xff\xfe" + utf16},
		{
			name:    "Windows-1252",
			file:    strings.ReplaceAll(clean, "ë", "\xeb"),
			options: Options{Encoding: "windows-1252"},
		},
		{name: "CRLF", file: strings.ReplaceAll(clean, "\n", "\r\n")},
		{name: "CR", file: strings.ReplaceAll(clean, "\n", "\r")},
		{name: "semicolons", file: "id;name;x\n1;Zoë, J;0,5\n2;Li;1.234,5"},
		{name: "tabs", file: "id\tname\tx\n1\tZoë, J\t.5\n2\tLi\t1,234.5\n"},
		{name: "spaces", file: "id , name, x\n 1, \"Zoë, J\", 0.5 \n2, Li\u00a0, 1234.5\n"},
		{name: "empty rows", file: "\n,,\n" + strings.ReplaceAll(clean, "\n", "\n\n,,\n")},
		{name: "trailing commas", file: strings.ReplaceAll(clean, "\n", ",\n")},
		{name: "whole numbers with a point", file: strings.Replace(clean, "\n1,", "\n1.0,", 1)},
		{name: "title", file: "Quiz 3\n" + clean, note: `skipped line 1, above the header: "Quiz 3"`},
		{
			name: "padded titles",
			file: "Quiz,,\nDate,today,\n,,\n" + clean,
			note: `skipped line 2, above the header: "Date, today"`,
		},
		{name: "skip", file: "a,\"b,c,d,e\n" + clean, options: Options{Skip: 1}},
		{name: "footer", file: clean + "Average,,617.5\nEnd\n\n", options: Options{SkipLast: 2}},
		{
			name: "joined files",
			file: clean + "id,name,x\n",
			note: "skipped 1 repeat of the header, the first on line 4",
		},
	}
	for i := range cases {
		cases[i].want = want
	}
	runCases(t, cases)
}

func TestMalformedFiles(t *testing.T) {
	runCases(t, []importCase{
		{name: "empty", file: "\n,\n", err: "nothing to import"},
		{
			name: "long row",
			file: "a,b\nx,1\nDoe, J,2\ny,3\n",
			err:  `line 3 has 3 cells but line 1 has 2, in "Doe, J, 2"`,
		},
		{name: "long row that ends empty", file: "a,b\nx,1\nDoe, J,\ny,3\n", err: "line 3 has 3 cells"},
		{name: "short header", file: "a,b\nx,1,2\nx,3,4\n", err: "line 1 has 2 names but every row below it has 3"},
		{name: "short row", file: "a,b\nx,1\ny\n", err: "line 3 has 1 cell but line 1 has 2, in \"y\": give --fill"},
		{name: "filled", file: "a,b\nx,1\ny\n", options: Options{Fill: true}, want: "a b | 'x' 1 | 'y' <nil>"},
		{name: "open quote", file: "a,b\nx,\"1\ny,2\n", err: "line 2 has a stray or unclosed quote"},
		{name: "line count past a break in a cell", file: "a,b\n\"x\ny\",1\nz\n", err: "line 4 has 1 cell"},
		{name: "GBK", file: "\xd0\xd5\xc3\xfb\n\xd5\xc5\n", options: Options{Encoding: "GBK"}, want: "姓名 | '张'"},
		{name: "late GBK", file: "a\n" + strings.Repeat("x\n", 500) + "\xd5\xc5\n", err: "line 502 is not UTF-8 text"},
		{name: "UTF-16 with no mark", file: "a\x00,\x00b\x00\n\x00", err: "--encoding"},
		{name: "wrong encoding", file: "a\nx\xff\n", options: Options{Encoding: "gbk"}, err: "line 2 is not gbk text"},
		{
			name:    "unknown encoding",
			file:    "a\n",
			options: Options{Encoding: "klingon"},
			err:     `unknown encoding "klingon"`,
		},
	})
}

func TestHeaders(t *testing.T) {
	runCases(t, []importCase{
		{name: "alone", file: "a,b\n", want: "a b"},
		{name: "odd names", file: "\"Q. 1\n/1\",\"a\"\"b\"\n1,2\n", want: `Q. 1 /1 a"b | 1 2`},
		{
			name: "repeated",
			file: "q,Q,q_2\n1,2,3\n",
			want: "q Q_3 q_2 | 1 2 3",
			note: "column 2 repeats the name Q, and is called Q_3",
		},
		{name: "blank", file: "\"\",x\nr1,2\n", want: "column1 x | 'r1' 2", note: "column 1 has no name"},
		{name: "blank over nothing", file: "a,,b\n1,,2\n", want: "a b | 1 2"},
		{name: "missing", file: "p1,i1,1\np2,i1,0\n", err: `line 1 looks like data, not column names: "p1, i1, 1"`},
		{
			name:    "declared missing",
			file:    "p1,1\n",
			options: Options{Header: HeaderAbsent},
			want:    "column1 column2 | 'p1' 1",
		},
		{name: "declared present", file: "9,4\n0,1\n", options: Options{Header: HeaderPresent}, want: "9 4 | 0 1"},
		{name: "numbered items", file: "name,1,2,3\nAnn,0,1,1\n", want: "name 1 2 3 | 'Ann' 0 1 1"},
		{
			name: "too many",
			file: strings.Repeat("a,", 2000) + "b\n",
			err:  "line 1 has 2001 columns, and SQLite allows 2000",
		},
		{name: "units", file: "a,b\n,-\nx,1\n", want: "a b | <nil> '-' | 'x' 1", note: "line 2 is taken as data"},
	})
}

func TestExistingTable(t *testing.T) {
	var many strings.Builder
	for i := range 3000 {
		fmt.Fprintln(&many, i%700)
	}
	runCases(t, []importCase{
		{
			name:  "by name",
			table: "CREATE TABLE t(a TEXT, b REAL, c DEFAULT 9, d)",
			file:  "D;B;A\n7;1,5;1.50\n",
			want:  "a b c d | '1.50' 1.5r 9 7",
		},
		{
			name:    "by position",
			table:   "CREATE TABLE t(a, b)",
			file:    "x,y\n1,2\n",
			options: Options{Skip: 1, Header: HeaderAbsent},
			want:    "a b | 1 2",
		},
		{
			name:    "too few by position",
			table:   "CREATE TABLE t(a, b)",
			file:    "1\n",
			options: Options{Header: HeaderAbsent},
			err:     "the file has 1 column but table t has 2",
		},
		{
			name:  "unknown column",
			table: "CREATE TABLE t(a, b)",
			file:  "a,c\n1,2\n",
			err:   `table t has no column "c", only a, b`,
		},
		{
			name:  "zeros would go",
			table: "CREATE TABLE t(id INTEGER)",
			file:  "id\n7\n007\n",
			err:   `"007" on line 3 would turn into a number in column id`,
		},
		{
			name:  "1.10 would be 1.1",
			table: "CREATE TABLE t(q NUMERIC)",
			file:  "q\n1.1\n1.10\n",
			err:   `"1.10" on line 3 would turn into a number`,
		},
		{name: "dates", table: "CREATE TABLE t(day DATE)", file: "day\n2024-03-01\n", want: "day | '2024-03-01'"},
		{
			name:  "constraint in a full batch",
			table: "CREATE TABLE t(n UNIQUE)",
			file:  "n\n" + many.String(),
			err:   "line 702: UNIQUE constraint failed: t.n",
		},
		{
			name:  "constraint that rolls back",
			table: "CREATE TABLE t(n UNIQUE ON CONFLICT ROLLBACK)",
			file:  "n\n" + many.String(),
			err:   "UNIQUE constraint failed",
		},
		{
			name:  "constraint in the last rows",
			table: "CREATE TABLE t(a, b NOT NULL)",
			file:  "a,b\n1,2\n3,\n",
			err:   "line 3: NOT NULL constraint failed",
		},
	})
}

func TestCancelledImportKeepsTheOpenTransaction(t *testing.T) {
	db := openDB(t, "BEGIN", "CREATE TABLE t(n)", "INSERT INTO t VALUES (5)")
	ctx, cancel := context.WithCancel(t.Context())
	options := Options{Progress: func(stage string, done, total int64) {
		if stage == "inserting" && done == total {
			cancel()
		}
	}}
	_, err := Import(ctx, db, writeFile(t, "n\n"+strings.Repeat("1234567\n", 50_000)), "main.t", options)
	if got := dump(db); err == nil || got != "n | 5" || !db.InTransaction() {
		t.Errorf("error %v, table %.40s, in a transaction: %v", err, got, db.InTransaction())
	}
}

// Any bytes give either the rows that were counted, or an error and no table.
func FuzzImport(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,2\n", "T\n\na;b\n1,5;007\n", "\xff\xfea\x00", "a\tb\r\"1\t", ",a,,A\n1,2,3,4,\n", "1,2\n-,1e5\n",
	} {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(15))
		f.Add(seed, uint8(32))
		f.Add(seed, uint8(80))
	}
	path := writeFile(f, "")
	f.Fuzz(func(t *testing.T, file string, switches uint8) {
		if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		db := openDB(t)
		options := Options{
			Header:   Header(switches & 2),
			Fill:     switches&1 != 0,
			Skip:     int(switches >> 2 & 1),
			SkipLast: int(switches >> 3 & 1),
		}
		options.RowNames = switches&16 != 0
		if switches&32 != 0 {
			options.Widths = []int{2, -1, 1, 1}
		} else if switches&64 != 0 {
			options.Separator = ' '
		}
		result, err := Import(t.Context(), db, path, "t", options)
		count, missing := db.List(t.Context(), "SELECT count(*) FROM t")
		if (err == nil) != (missing == nil) || err == nil && count[0] != fmt.Sprint(result.Rows) {
			t.Fatalf("%d rows and %v, but the table has %v and %v", result.Rows, err, count, missing)
		}
	})
}
