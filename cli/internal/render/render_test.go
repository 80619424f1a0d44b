package render

import (
	"bufio"
	"database/sql/driver"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// table is a result whose first row holds the names.
type table [][]driver.Value

type tableRows struct {
	table
	next int
}

func (r *tableRows) Close() error { return nil }

func (r *tableRows) Columns() []string {
	var names []string
	for _, name := range r.table[0] {
		names = append(names, name.(string))
	}
	return names
}

func (r *tableRows) Next(row []driver.Value) error {
	r.next++
	if r.next == len(r.table) {
		return io.EOF
	}
	copy(row, r.table[r.next])
	return nil
}

func (rows table) in(t *testing.T, mode string, width int) string {
	t.Helper()
	var text strings.Builder
	out := bufio.NewWriter(&text)
	i := slices.IndexFunc(Modes, func(m Mode) bool { return m.Name == mode })
	if err := Modes[i].Write(out, &tableRows{table: rows}, Options{Headers: true, Width: width}); err != nil {
		t.Fatal(err)
	}
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestEveryMode(t *testing.T) {
	rows := table{
		{"name", "n_1", "x"},
		{"张三", int64(7), 1.0},
		{`a,"b"|*c*`, nil, 0.12345},
		{"", []byte{0, 255}, 1e-7},
		{"\x1b[2J\n<b>", int64(-1), math.Inf(-1)},
	}
	for mode, want := range map[string]string{
		"box": `
┌───────────┬─────────┬─────────┐
│ name      │ n_1     │       x │
├───────────┼─────────┼─────────┤
│ 张三      │ 7       │   1.000 │
│ a,"b"|*c* │         │   0.123 │
│           │ x'00ff' │ 1.0e-07 │
│ \x1b[2J   │ -1      │    -Inf │
│ <b>       │         │         │
└───────────┴─────────┴─────────┘
`,
		"markdown": `
| name               | n_1     |       x |
|--------------------|---------|--------:|
| 张三               | 7       |   1.000 |
| a,"b"\|\*c\*       |         |   0.123 |
|                    | x'00ff' | 1.0e-07 |
| \\x1b\[2J<br>\<b\> | -1      |    -Inf |

`,
		"json": `
[{"name":"张三","n_1":7,"x":1.0},
{"name":"a,\"b\"|*c*","n_1":null,"x":0.12345},
{"name":"","n_1":"x'00ff'","x":1e-07},
{"name":"\u001b[2J\n<b>","n_1":-1,"x":-9.0e+999}]
`,
		"csv": "\nname,n_1,x\n张三,7,1.0\n\"a,\"\"b\"\"|*c*\",,0.12345\n\"\",x'00ff',1e-07\n\"\x1b[2J\n<b>\",-1,-Inf\n",
		"tabs": "\nname\tn_1\tx\n张三\t7\t1.0\n\"a,\"\"b\"\"|*c*\"\t\t0.12345\n\"\"\tx'00ff'\t1e-07\n\"\x1b[2J\n" +
			"<b>\"\t-1\t-Inf\n",
		"list": "\nname|n_1|x\n张三|7|1.0\na,\"b\"|*c*||0.12345\n|x'00ff'|1e-07\n\x1b[2J\n<b>|-1|-Inf\n",
	} {
		if got := rows.in(t, mode, 0); got != want[1:] {
			t.Errorf("%s:\n%s\nwant:%s", mode, got, want)
		}
	}
	if got := rows[:1].in(t, "json", 0); got != "[]\n" {
		t.Errorf("no rows in JSON: %q", got)
	}
}

func TestBoxDropsOnlyZerosThatAllNumbersEndIn(t *testing.T) {
	got := table{{"a", "b"}, {1.0, 0.5}, {math.Copysign(0, -1), -12.25}}.in(t, "box", 0)
	if !strings.Contains(got, "│ 1.0 │   0.50 │\n│ 0.0 │ -12.25 │") {
		t.Error(got)
	}
}

func TestWideBoxIsWrappedAndDealtOut(t *testing.T) {
	got := table{
		{"item", "note", "a", "b"}, {"q1", "slope is negative, so check the key of this item", 1.5, -0.25},
	}.in(t, "box", 42)
	want := `
┌──────┬───────────────────────────┬─────┐
│ item │ note                      │   a │
├──────┼───────────────────────────┼─────┤
│ q1   │ slope is negative, so     │ 1.5 │
│      │ check the key of this     │     │
│      │ item                      │     │
└──────┴───────────────────────────┴─────┘
┌──────┬───────┐
│ item │     b │
├──────┼───────┤
│ q1   │ -0.25 │
└──────┴───────┘
`
	if got != want[1:] {
		t.Errorf("got:\n%s", got)
	}
}

func randomText(random *rand.Rand) string {
	pieces := []string{
		"a", "word", " ", ",", `"`, "\n", "\t", "\x1b", "\u009b", "\u202e", "汉字", "é", "e\u0301", "😀", "❤️", "👩‍💻", "|",
	}
	var text strings.Builder
	for range random.IntN(30) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestBoxesAreRectanglesThatFitTheTerminal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		rows := make(table, 3)
		width := 60 + random.IntN(60)
		for range 1 + random.IntN(8) {
			rows[0] = append(rows[0], randomText(random))
			rows[1] = append(rows[1], random.NormFloat64())
			rows[2] = append(rows[2], []driver.Value{randomText(random), random.Int64()}[random.IntN(2)])
		}
		got := rows.in(t, "box", width)
		boxWidth := 0
		for line := range strings.Lines(got) {
			if strings.HasPrefix(line, "┌") {
				boxWidth = textWidth(line)
			}
			if textWidth(line) != boxWidth || boxWidth > width || strings.ContainsAny(line, "\t\x1b\u009b\u202e") {
				t.Fatalf("at width %d, line %q of\n%s", width, line, got)
			}
		}
	}
}

func TestCSVAndJSONLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		text := randomText(random)
		x := math.Ldexp(float64(random.Int64N(1<<(1+random.IntN(53)))), random.IntN(160)-100)
		rows := table{{"Text", "X"}, {text, x}}

		records, err := csv.NewReader(strings.NewReader(rows.in(t, "csv", 0))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		back, _ := strconv.ParseFloat(records[1][1], 64)
		if records[1][0] != text || back != x || !strings.ContainsAny(records[1][1], ".e") {
			t.Fatalf("%q and %v come back from CSV as %q", text, x, records[1])
		}
		var objects []struct {
			Text string
			X    float64
		}
		err = json.Unmarshal([]byte(rows.in(t, "json", 0)), &objects)
		if err != nil || objects[0].Text != text || objects[0].X != x {
			t.Fatalf("%q and %v come back from JSON as %v, %v", text, x, objects, err)
		}
	}
}

func TestGrid(t *testing.T) {
	got := Grid([]string{"a", "成绩", "c", "d", "e"}, 19)
	if want := []string{"a     c     e", "成绩  d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
