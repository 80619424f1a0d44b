package importer

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestColumnTypes(t *testing.T) {
	late := strings.Repeat("7\n", 5000)
	runCases(t, []importCase{
		{
			name: "numbers",
			file: "a,b\n-1,1e-05\n1e+05,−2.5E3\n1.00,.5\n",
			want: "a b | -1 1e-05r | 100000 -2500r | 1 0.5r",
		},
		{
			name: "placeholders",
			file: "a,b\n1.00,x\n-,x\nNA,x\n,x\n",
			want: "a b | 1 'x' | '-' 'x' | 'NA' 'x' | <nil> 'x'",
		},
		{
			name: "late zeros",
			file: "id\n" + late + "007\n",
			want: "id" + strings.Repeat(" | '7'", 5000) + " | '007'",
			note: `column id stays text because of "007" on line 5002`,
		},
		{
			name: "codes",
			file: "a,b,c\n12E3,+4930123,1234567890123456\n1,2,3\n",
			want: "a b c | '12E3' '+4930123' '1234567890123456' | '1' '2' '3'",
		},
		{
			name: "question numbers",
			file: "q\n1.1\n1.10\n",
			want: "q | '1.1' | '1.10'",
			note: `because of "1.10" on line 3`,
		},
		{name: "fixed decimals", file: "x\n1.10\n0.25\n1\n", want: "x | 1.1r | 0.25r | 1r"},
		{name: "asked for", file: "id,n\n1.0,2\n", options: Options{Text: []string{"ID"}}, want: "id n | '1.0' 2"},
		{
			name:    "asked for in vain",
			file:    "id,n\n1,2\n",
			options: Options{Text: []string{"x"}},
			err:     `--text names "x", but the columns are id, n`,
		},
	})
}

func TestDecimalMarks(t *testing.T) {
	runCases(t, []importCase{
		{name: "point between commas", file: "a,b\n1.234,1\n", want: "a b | 1.234r 1"},
		{
			name: "comma between commas",
			file: "a,b\n\"1,234\",1\n",
			err:  `"1,234" in column a, line 2, may be a fraction or thousands`,
		},
		{name: "point between semicolons", file: "a;b\n1.234;1\n", err: "--decimal point or --decimal comma"},
		{name: "settled by its column", file: "a;b\n1,234;1\n0,5;2\n", want: "a b | 1.234r 1 | 0.5r 2"},
		{name: "settled by another", file: "a;b\n1.234;0,5\n", want: "a b | 1234 0.5r"},
		{name: "others disagree", file: "a;b;c\n1.234;0,5;0.5\n", err: "may be a fraction or thousands"},
		{
			name:    "settled by the user",
			file:    "a,b\n\"1,234\",\"1,5\"\n",
			options: Options{Decimal: ','},
			want:    "a b | 1.234r 1.5r",
		},
		{
			name: "lists",
			file: "a,b\n\"1,3\",1\n2,1\n",
			want: "a b | '1,3' 1 | '2' 1",
			note: "if that is a number, give --decimal comma",
		},
		{name: "lists cast doubt", file: "a,b\n\"1,3\",1.234\n", err: "may be a fraction or thousands"},
		{name: "both in one column", file: "a;b\n0,5;1\n0.5;1\n", want: "a b | '0,5' 1 | '0.5' 1"},
	})
}

func TestDecimalsAreReadAsStrconvReadsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		cell := strconv.FormatFloat(random.NormFloat64()*float64(random.Int64N(1<<random.IntN(40))), 'f',
			random.IntN(18), 64)
		want, _ := strconv.ParseFloat(cell, 64)
		var point, comma number
		ok := point.parse(cell, '.') && comma.parse(strings.ReplaceAll(cell, ".", ","), ',')
		if !ok || point.value() != want || comma.value() != want {
			t.Fatalf("%s gives %v, and %v with a comma", cell, point.value(), comma.value())
		}
	}
}

// Whatever counts as a number has the value that strconv gives it.
func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{
		"0", "007", "-1,234.5e+3", "−.5", "1e", "1.e5", "1,23", "9007199254740993", "1e-999", "-",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if cell == "" {
			return
		}
		var n number
		ok := n.parse(cell, '.')
		want, err := strconv.ParseFloat(strings.NewReplacer(",", "", "−", "-").Replace(cell), 64)
		if ok && (err != nil || n.value() != want) {
			t.Fatalf("%q gives %v, want %v, %v", cell, n.value(), want, err)
		}
		if integer, plain := parsePlainInteger(cell); plain && (!ok || float64(integer) != want) {
			t.Fatalf("the fast path reads %q as %d", cell, integer)
		}
	})
}
