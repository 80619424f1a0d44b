package reader

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// What a cell can hold besides a score.
const (
	notGiven = -1
	unusable = -2
)

// code returns the form in which values are compared with missing= and wrong=.
func code(v host.Value) string {
	if x, ok := host.Number(v); ok {
		return strconv.FormatFloat(x+0, 'g', -1, 64)
	}
	return strings.ToLower(strings.TrimSpace(v.Text))
}

// codes maps the codes of missing= to notGiven and those of wrong= to 0.
type codes map[string]int

func newCodes(options option.Values) (codes, error) {
	c := codes{}
	for _, declared := range []struct {
		key     string
		meaning int
	}{{"missing", notGiven}, {"wrong", 0}} {
		for _, text := range options.List(declared.key) {
			normal := code(host.Text(text))
			if normal == "blank" {
				normal = ""
			}
			if meaning, known := c[normal]; known && meaning != declared.meaning {
				return nil, fmt.Errorf("the code %s is in both missing= and wrong=; choose one", text)
			}
			c[normal] = declared.meaning
		}
	}
	return c, nil
}

// scorer reads cells as scores. Nothing is ever cast.
type scorer struct {
	codes
	lowest int
	small  [128]int8
	texts  map[string]int8
}

func newScorer(c codes, lowest int) *scorer {
	s := &scorer{codes: c, lowest: lowest, texts: map[string]int8{}}
	for n := range s.small {
		s.small[n] = int8(s.decide(host.Int(n)))
	}
	return s
}

// known is [interner.known] for scores.
func (s *scorer) known(kind response.Kind, bits int64) int {
	if kind == response.Integer && uint64(bits) < uint64(len(s.small)) {
		return int(s.small[bits])
	}
	return unusable
}

func (s *scorer) at(cells *host.Cells, i int) int {
	if score := s.known(cells.Kinds[i], cells.Bits[i]); score != unusable {
		return score
	}
	return s.score(cells.At(i))
}

func (s *scorer) score(v host.Value) int {
	const mostRemembered = 1000
	if v.Kind != response.Text {
		return s.decide(v)
	}
	if len(v.Text) == 1 && '0' <= v.Text[0] && v.Text[0] <= '9' {
		return int(s.small[v.Text[0]-'0'])
	}
	score, known := s.texts[v.Text]
	if !known {
		if score = int8(s.decide(v)); len(s.texts) < mostRemembered {
			s.texts[strings.Clone(v.Text)] = score
		}
	}
	return int(score)
}

func (s *scorer) decide(v host.Value) int {
	if len(s.codes) > 0 {
		if meaning, declared := s.codes[code(v)]; declared && v.Kind != response.Bytes {
			return meaning
		}
	}
	x, ok := Score(v)
	switch score := x - float64(s.lowest); {
	case ok && math.IsNaN(x):
		return notGiven
	case ok && 0 <= score && score < response.MaxCategories:
		return int(score)
	}
	return unusable
}

// Score reads a value as a whole number, or as NaN if it means not given.
func Score(v host.Value) (score float64, ok bool) {
	if x, ok := host.Number(v); ok || v.Kind == response.Real || v.Kind == response.Bytes {
		return x, ok && x == math.Trunc(x)
	}
	switch strings.ToLower(strings.TrimSpace(v.Text)) {
	case "", "na":
		return math.NaN(), true
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	return 0, false
}
