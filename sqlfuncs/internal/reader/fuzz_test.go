package reader

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"strings"
	"testing"

	"golang.org/x/text/width"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// Text is a mark only if it is one of a few words, or starts with that very number by exact arithmetic.
func FuzzMark(f *testing.F) {
	for _, seed := range []string{
		"1", " 1.00 ", "TRUE", "na", "", "-", "0.83", "1,0", "1,3", "0x1", "1_0", "inf", "NaN", "1e0", "１", "1e400",
		"-0", "0,50 / 2,00", "-- / 0", "1/", "/2", "1 / 2 / 3",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _, ok := readMark(host.Text(text))
		word := strings.ToLower(tidy(width.Narrow.String(text)))
		if !ok || word == "true" || word == "false" {
			return
		}
		number, _, outOf := strings.Cut(word, "/")
		if math.IsNaN(got) {
			if word != "" && word != "na" && !outOf {
				t.Fatalf("%q is read as not given", text)
			}
			return
		}
		exact, _, err := big.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 10, 53,
			big.ToNearestEven)
		if err != nil {
			t.Fatalf("%q is read as %v, but is no number", text, got)
		}
		if want, _ := exact.Float64(); math.Abs(got-want) > math.SmallestNonzeroFloat64 {
			t.Fatalf("%q is read as %v, want %v", text, got, want)
		}
	})
}

// Two ids get one number exactly when their keys are equal but for odd spaces, whatever way each is looked up.
func FuzzIDs(f *testing.F) {
	f.Add("7", int64(7), 7.0)
	f.Add("\u00a07 ", int64(7), 7.0)
	f.Add("007", int64(7), 7.5)
	f.Add("-0", int64(0), math.Copysign(0, -1))
	f.Add("9007199254740992", int64(1<<53), float64(1<<53))
	f.Add("1000000000000000000", int64(1e18), 1e18)
	f.Add("-9223372036854775808", int64(math.MinInt64), -9223372036854775808.0)
	f.Fuzz(func(t *testing.T, text string, whole int64, real float64) {
		ids := []host.Value{
			host.Text(text), host.Int(whole), host.Real(real), host.Text(host.Int(whole).Key()),
			host.Text(host.Real(real).Key()),
		}
		in := newInterner(isNobody)
		for _, a := range ids {
			for _, b := range ids {
				if !isNobody(a) && !isNobody(b) && (in.index(a) == in.index(b)) != (tidy(a.Key()) == tidy(b.Key())) {
					t.Fatalf("%#v and %#v get %d and %d", a, b, in.index(a), in.index(b))
				}
			}
		}
	})
}

func FuzzAnswers(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"a": 1, "a": "2", "b": null, "c": true}`, `{"a": [1]}`, `{"a": 1} x`, `{"a"`, `{"a": 1,}`, `{1: 1}`,
		`{"a": 1e999}`, `{"a": 1]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.HasPrefix(text, "{") {
			return
		}
		items := map[string]bool{}
		object := map[string]any{}
		if answers(text).parse(func(item, _ host.Value) { items[item.Text] = true }) != nil {
			return
		}
		if err := json.Unmarshal([]byte(text), &object); err != nil || len(object) != len(items) {
			t.Fatalf("%q gives %d items; as JSON it has %d, %v", text, len(items), len(object), err)
		}
	})
}

// An array that is read is one by encoding/json too, of as many objects.
func FuzzRecords(f *testing.F) {
	for _, seed := range []string{`[]`, `[{"item": 1, "score": null}, {}]`, `[{"a": [1]}]`, `[{"a": 1},]`, `[{}] x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseRecords(text)
		if !isRecords(text) || err != nil {
			return
		}
		var objects []map[string]any
		if err := json.Unmarshal([]byte(text), &objects); err != nil || len(objects) != len(r.rows) {
			t.Fatalf("%q gives %d answers; as JSON it has %d, %v", text, len(r.rows), len(objects), err)
		}
	})
}

// Whatever a sheet holds, it is read or refused, and an error's remedy is worked out, without a panic.
func FuzzSheet(f *testing.F) {
	f.Add("id,Q1,Q2\n1,1,0\n2,-,2.5\nAverage,0.5,1", "layout=wide")
	f.Add("person,item,score,at\n1,a,1,1/2/24\n1,a,9,13/2/24", "repeats=last\norder=at\nreverse=a")
	f.Add(",Q1,Q2,Total\n0,1,-1,x\n1,,99,3", "layout=wide\nmarks=full\nhighest=3\nwrong=blank")
	f.Add("id,bus,Q1,Q2,Q3,Q4,Q5,place"+strings.Repeat("\n,0,1,1,0,100%,1,1\n,1,0,1,0,0%,,2", 6),
		"layout=wide\nright=100%\nwrong=0%\nignore=id\nperson=rowid")
	f.Add("a,b,c\n1,1,1\n1,2,0", "marks=any\nlowest=-2")
	f.Fuzz(func(t *testing.T, text, options string) {
		var rows [][]string
		for line := range strings.Lines(text) {
			rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), ","))
		}
		values, err := option.Parse(Options(), strings.Fields(options))
		if len(rows) == 0 || err != nil || keyOption.Given(values) {
			return
		}
		request := Request{Job: work.New(t.Context()), Options: values, Watch: func() {}}
		from := tableOf(rows)
		responses, err := readAll(request, from)
		var first *fault
		if errors.As(err, &first) {
			request.complete(first, from)
		}
		for item := 0; err == nil && item < len(responses.Items); item++ {
			if scores := responses.Tallies[item].Scores; len(scores) > response.MaxCategories {
				t.Fatalf("item %s has %d categories", responses.Items[item], len(scores))
			} else if scores != nil && math.IsNaN(responses.Mark(item, len(scores)-1)) {
				t.Fatalf("item %s has a mark that is no number", responses.Items[item])
			}
		}
	})
}
