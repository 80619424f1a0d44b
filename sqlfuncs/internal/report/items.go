package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/response"
)

// item is all that the report knows of one item. An undefined figure is NaN.
type item struct {
	Name string
	// Anchor is the number of the item's card, or 0 if it has none.
	Anchor int
	N      int
	// Share is the mean score as a share of the highest.
	Share, RRest float64
	Fit          *goodness.Item
	Options      []option
	Findings     []finding

	// An IRT model sets these, and a diagnosis model the others.
	Difficulty, Discrimination, Guess float64
	Slip                              float64
	Skills                            string

	bank  int // its index in the model, or −1
	top   int // its highest score
	flags response.Flags
}

// option is one of the raw answers to an item.
type option struct {
	classical.Option
	Name string
}

// Suspect reports whether the answer looks like the true key, by more than chance would make it.
func (o option) Suspect(answers int) bool {
	return o.Flags.Has(response.CheckKey) && o.RRest*math.Sqrt(float64(answers)) > 2
}

// judgeItems returns the items worst first, and those with no finding in the model's order.
func judgeItems(in Input, analysis *classical.Analysis, fits []goodness.Item, own family) []*item {
	items := make([]*item, len(fits))
	for i, c := range analysis.Items {
		nan := math.NaN()
		it := &item{
			Name: name(c.ID), N: c.N, RRest: c.RRest, Fit: &fits[i], Difficulty: nan, Discrimination: nan, Guess: nan, Slip: nan,
			bank: in.Matched.Bank[i], top: len(in.Matched.Data.Tallies[i].Scores) - 1, flags: c.Flags | fits[i].Flags,
		}
		if it.bank >= 0 {
			it.top = in.Matched.Model.Catalog().Categories[it.bank] - 1
			own.describe(it)
		}
		// The model knows of high scores that nobody here reached.
		it.Share = c.Mean / float64(it.top)
		it.flags = it.flags&^(response.TooEasy|response.TooHard) | classical.Extreme(it.Share)
		if analysis.Test.Flags.Has(response.FewResponses) {
			it.flags &^= response.FewResponses // the page says so once
		}
		if in.Options != nil {
			it.setOptions(in.Options[i])
		}
		it.Findings, items[i] = it.findings(), it
	}
	slices.SortFunc(items, compareItems)
	return items
}

func (it *item) setOptions(options []classical.Option) {
	for _, o := range options {
		it.Options = append(it.Options, option{o, name(o.Value)})
	}
}

func compareItems(a, b *item) int {
	worst := func(it *item) finding {
		if it.Findings == nil {
			return finding{rank: math.MaxInt}
		}
		return it.Findings[0]
	}
	// Rounding keeps the last bits of a sum from deciding between equals.
	size := func(it *item) float64 { return math.Round(1e9 * worst(it).size) }
	return cmp.Or(cmp.Compare(worst(a).rank, worst(b).rank), cmp.Compare(size(b), size(a)), a.bank-b.bank, cmp.Compare(a.Name, b.Name))
}

// Level returns the style of the item's worst finding, if it has one.
func (it *item) Level() level {
	if it.Findings == nil {
		return ""
	}
	return it.Findings[0].Level
}
