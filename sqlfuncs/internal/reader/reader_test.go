package reader

import (
	"encoding/json"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// Text is a score only if it is one of a few words, or that very number by exact arithmetic.
func FuzzScore(f *testing.F) {
	for _, seed := range []string{
		"1", " 1.00 ", "TRUE", "na", "", "-", "0.83", "1,0", "0x1", "1_0", "inf", "NaN", "1e0", "１", "1e400", "-0",
		"49", "50",
	} {
		f.Add(seed)
	}
	s := newScorer(codes{}, 0)
	f.Fuzz(func(t *testing.T, text string) {
		got := s.meaning(host.Text(text)).symbol
		word := strings.ToLower(strings.TrimSpace(text))
		want, known := map[string]int{"": notGiven, "na": notGiven, "true": 1, "false": 0}[word]
		if !known && got != irregular {
			exact, _, err := big.ParseFloat(word, 10, 53, big.ToNearestEven)
			if err != nil {
				t.Fatalf("%q is read as %d, but is no number", text, got)
			}
			x, _ := exact.Float64()
			want = int(x)
			known = true
			if x != math.Trunc(x) || x < 0 || x >= response.MaxCategories {
				want = irregular
			}
		}
		if known && got != want {
			t.Fatalf("%q is read as %d, want %d", text, got, want)
		}
	})
}

// Two ids get one number exactly when their keys are equal, whatever way each is looked up.
func FuzzIDs(f *testing.F) {
	f.Add("7", int64(7), 7.0)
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
		in := newInterner(host.Blank)
		for _, a := range ids {
			for _, b := range ids {
				if !host.Blank(a) && !host.Blank(b) && (in.index(a) == in.index(b)) != (a.Key() == b.Key()) {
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
