package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFirstPersonIsNeverAHeader(t *testing.T) {
	const refusal = "Give --noheader"
	var strings24 strings.Builder
	for i := range 24 {
		fmt.Fprintf(&strings24, "%03d%05b\n", i+1, i*7%32)
	}
	runCases(t, []importCase{
		{name: "numbers and spaces", file: "1 1 0\n0 1 1\n", err: refusal},
		{name: "letters", file: "A,B,C\nA,B,D\nB,B,C\nA,D,C\n", err: refusal},
		{name: "names and letters", file: "Ann,B,C\nBo,B,D\nCai,A,C\n", err: refusal},
		{name: "words", file: "Ann;yes;no\nBo;yes;no\nCai;no;no\nDee;yes;yes\n", err: refusal},
		{name: "key", file: "Q9,B\nQ10,A\nQ11,D\n", err: refusal},
		{name: "ids and rising ratings", file: "S1,1,2,4\nS2,3,3,1\nS3,5,1,2\n", err: refusal},
		{name: "padded id", file: "09,1,0\n10,0,1\n11,1,1\n", err: refusal},
		{name: "response strings", file: "Ann,ABDCA\nBo,ABBCD\nCai,DBDCA\n", err: refusal},
		{name: "ids and strings", file: strings24.String(), err: "Give --widths 3,5x1 "},
		{name: "items named by letters", file: "id,A,B\n7,A,B\n8,A,B\n", want: "id A B | 7 'A' 'B' | 8 'A' 'B'"},
		{name: "named letters", file: "who,Q1\nS1,A\nS2,B\n", want: "who Q1 | 'S1' 'A' | 'S2' 'B'"},
	})
}

func TestSpaces(t *testing.T) {
	spaces := Options{Separator: ' '}
	runCases(t, []importCase{
		{
			name: "aligned",
			file: "id  Q1     x\n 9   1 1.234\n10  NA 0.500\n",
			want: "id Q1 x | 9 1 1.234r | 10 'NA' 0.5r",
		},
		{
			name: "long layout",
			file: "who item x\nann add 1\nbo add 0\n",
			want: "who item x | 'ann' 'add' 1 | 'bo' 'add' 0",
		},
		{
			name: "names are one column",
			file: "full name\nAnn Lee\nBo Berg\n",
			want: "full name | 'Ann Lee' | 'Bo Berg'",
		},
		{name: "labels are one column", file: "item\nItem 1\nItem 2\n", want: "item | 'Item 1' | 'Item 2'"},
		{name: "quotes", file: `a b` + "\n" + `"x \"y\" ""z"""  1`, options: spaces, want: `a b | 'x "y" "z"' 1`},
		{name: "open quote", file: "a b\n\"x 1\ny  2\n", options: spaces, err: "line 2 has a stray or unclosed quote"},
		{name: "empty cells", file: "a b c\n1  3\n4 5 6\n", options: spaces, want: "a b c | 1 <nil> 3 | 4 5 6"},
		{name: "gap", file: "a  b  c\n1     3\n4  5  6\n", options: spaces, err: "line 2 has 2 cells but line 1 has 3"},
	})
}

func TestHeaderOneCellShort(t *testing.T) {
	const unnamed = "column 1 has no name"
	const unnamedLast = "id,Q1\n1,0,1\n2,1,1\n3,0,0\n"
	runCases(t, []importCase{
		{
			name: "write.table",
			file: "\"Q1\" \"Q2\"\n\"1\" 0 1\n\"2\" NA 1\n",
			want: "column1 Q1 Q2 | 1 0 1 | 2 'NA' 1",
			note: unnamed,
		},
		{
			name: "long layout",
			file: "person\titem\n1\t7\ta\n2\t7\tb\n3\t8\ta\n",
			want: "column1 person item | 1 7 'a' | 2 7 'b' | 3 8 'a'",
			note: unnamed,
		},
		{name: "the last name may be missing", file: unnamedLast, err: "give --row-names"},
		{
			name:    "declared",
			file:    unnamedLast,
			options: Options{RowNames: true},
			want:    "column1 id Q1 | 1 0 1 | 2 1 1 | 3 0 0",
			note:    unnamed,
		},
		{name: "rows end in a separator", file: "a,b\nx,1,\ny,2,\n", want: "a b | 'x' 1 | 'y' 2"},
	})
}

func TestFixedWidths(t *testing.T) {
	widths := Options{Widths: []int{4, -1, 1, 1}}
	const names = "column1 column2 column3 | "
	runCases(t, []importCase{
		{
			name:    "blanks",
			file:    "0007 A\r\n0008  B\r\n\x1a",
			options: widths,
			want:    names + "'0007' 'A' <nil> | '0008' <nil> 'B'",
		},
		{name: "by characters", file: "张三   10\nLi   01\n", options: widths, want: names + "'张三' 1 0 | 'Li' 0 1"},
		{name: "by bytes of GBK", file: "张三 10\nLi   01\n", options: widths, want: names + "'张三' 1 0 | 'Li' 0 1"},
		{name: "long line", file: "0007 AB\n0008 ABC\n", options: widths, err: `line 2 goes on past the 7 characters`},
		{
			name:    "short lines",
			file:    "0007 A\n",
			options: widths,
			err:     "adds up to 7 characters, but the lines have at most 6",
		},
	})
	if got, err := ParseWidths("4, -1,2X1"); err != nil || !slices.Equal(got, widths.Widths) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"", "0", "4,", "x1", "-2x1", "2x", "1.5", "2001x1", "1,9223372036854775807x1"} {
		if got, err := ParseWidths(text); err == nil {
			t.Errorf("%q gives %d widths", text, len(got))
		}
	}
}

// One matrix gives the same table whether it is written with commas, with spaces or in fixed columns.
func TestMatrixInEveryForm(t *testing.T) {
	path := writeFile(t, "")
	rapid.Check(t, func(r *rapid.T) {
		width := rapid.IntRange(2, 9).Draw(r, "width")
		row := rapid.SliceOfN(rapid.SampledFrom([]string{"0", "1", "4", "A", "."}), width, width)
		matrix := rapid.SliceOfN(row, 2, 9).Draw(r, "matrix")
		read := func(between string, options Options) string {
			var text strings.Builder
			for _, cells := range matrix {
				text.WriteString(strings.Join(cells, between) + "\n")
			}
			db := openDB(t)
			if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
				r.Fatal(err)
			}
			if _, err := Import(t.Context(), db, path, "t", options); err != nil {
				r.Fatal(err)
			}
			return dump(db)
		}
		want := read(",", Options{Header: HeaderAbsent})
		spaced := read("  ", Options{Header: HeaderAbsent})
		fixed := read("", Options{Widths: slices.Repeat([]int{1}, width)})
		if spaced != want || fixed != want {
			r.Fatalf("commas %s\nspaces %s\nfixed  %s", want, spaced, fixed)
		}
	})
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for name, c := range map[string]struct{ start, want string }{
		"exam.sav":   {"$FL2@(#) IBM SPSS", "is an SPSS file"},
		"exam.rds":   {"\x1f\x8b\x08\x00", "is an R data file"},
		"exam.RData": {"RDX3\nX\n", "is an R data file"},
		"exam.csv":   {"SQLite format 3\x00", "is an SQLite database"},
		"exam.gz":    {"\x1f\x8b\x08\x00", "is a compressed file"},
		"exam.txt":   {"PK\x03\x04", "name it .xlsx"},
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(c.start), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Import(t.Context(), openDB(t), path, "t", Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
