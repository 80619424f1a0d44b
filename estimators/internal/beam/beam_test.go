package beam

import (
	"math"
	"slices"
	"testing"

	"github.com/psyql/psyql/estimators/work"
)

// closeness is highest at the Q-vector {1, 3}.
func closeness(attributes []int) (score float64) {
	for _, attribute := range attributes {
		score--
		if attribute == 1 || attribute == 3 {
			score += 2
		}
	}
	return score
}

func TestSearchScoresWhatItsLimitsAllow(t *testing.T) {
	five := [][]int{{0, 1, 2, 3, 4}}
	everything := math.Inf(1)
	for name, c := range map[string]struct {
		search Search
		scored int
	}{
		"exhaustive": {Search{Sets: five, Largest: 5, Width: 10, Margin: everything}, 31},
		"largest":    {Search{Sets: five, Largest: 2, Width: 10, Margin: everything}, 5 + 10},
		"width":      {Search{Sets: five, Largest: 3, Width: 1, Margin: everything}, 5 + 4 + 3},
		"margin":     {Search{Sets: five, Largest: 5, Width: 10, Margin: 0.5}, 5 + 7 + 3},
		"sets":       {Search{Sets: [][]int{{0, 2}, {1, 3, 4}}, Largest: 5, Width: 10, Margin: everything}, 3 + 7},
		"enough":     {Search{Sets: five, Largest: 5, Width: 1, Enough: func(s float64) bool { return s > 1 }}, 5 + 4},
	} {
		got := c.search.Run(work.New(t.Context()), closeness)
		if len(got) != c.scored || !slices.Equal(got[0].Attributes, []int{1, 3}) {
			t.Errorf("%s: scored %d, want %d; the best is %v", name, len(got), c.scored, got[0])
		}
	}
}
