package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// item is all that the report knows of one item of the data. An undefined figure is NaN.
type item struct {
	Name string
	// Anchor is the id of the item's card, if it has one.
	Anchor string
	N      int
	// Share is the mean score as a share of the highest.
	Share, RRest float64
	Skills       string
	Options      []option
	Categories   []category
	Findings     []finding

	// Each family sets some of these.
	Difficulty, Discrimination, Guess, Slip float64
	// Thresholds says that the categories have them.
	Thresholds bool

	fit    goodness.Item
	weight float64 // of all its answers
	bank   int     // its index in the model, or −1
	place  int     // in the order of the names
	top    int     // its highest score
	flags  response.Flags
}

// option is one of the raw answers to an item.
type option struct {
	classical.Option
	Name string
	// Suspect says that it looks like the true key, by more than chance would make it.
	Suspect bool
}

// leastToJudge is the number of answers under which nothing is said about an item's quality.
const leastToJudge = 10

// mostSkillsNamed is how many of an item's skills are written out.
const mostSkillsNamed = 10

// judgeItems returns the items worst first, and those with no finding in the model's order.
func (w *writer) judgeItems(analysis *classical.Analysis, options [][]classical.Option) ([]*item, error) {
	fits, err := w.family.fitItems()
	if err != nil {
		return nil, err
	}
	names := w.names(w.data.Items)
	places := words.Order(names)
	rest := w.restByCategory()
	items := make([]*item, len(fits))
	for i, figures := range analysis.Items {
		it := &item{
			Name:           names[i],
			N:              figures.N,
			RRest:          figures.RRest,
			Difficulty:     math.NaN(),
			Discrimination: math.NaN(),
			Guess:          math.NaN(),
			Slip:           math.NaN(),
			fit:            fits[i],
			weight:         w.data.Tallies[i].Total(),
			bank:           w.matched.Bank[i],
			place:          places[i],
			top:            len(w.data.Tallies[i].Scores) - 1,
			flags:          figures.Flags | fits[i].Flags,
		}
		if it.bank >= 0 {
			// The model knows of high scores that nobody here reached.
			it.top = w.catalog.Categories[it.bank] - 1
			it.Skills = w.List(w.skillsOf(it.bank), mostSkillsNamed)
			it.flags |= w.catalog.Status[it.bank].Flags & (response.NotConnected | response.Drift)
		}
		it.Share = w.points(i) / it.weight / w.mark(i, it.top)
		it.flags = it.flags&^(response.TooEasy|response.TooHard) | classical.Extreme(it.Share)
		it.Categories = w.categories(i, it.top, rest[i])
		if options != nil {
			it.Options = w.options(options[i], it.N)
		}
		if it.bank >= 0 {
			w.family.describe(it)
		}
		it.Findings = w.findings(it)
		items[i] = it
	}
	slices.SortFunc(items, compareItems)
	return items, nil
}

func (w *writer) options(given []classical.Option, answers int) []option {
	names := w.names(each(given, func(o classical.Option) response.ID { return o.Value }))
	options := make([]option, len(given))
	for i, o := range given {
		// By chance a correlation has the standard error 1/√n.
		beyondChance := o.RRest*math.Sqrt(float64(answers)) > 2
		options[i] = option{Option: o, Name: names[i], Suspect: o.Flags.Has(response.CheckKey) && beyondChance}
	}
	return options
}

func compareItems(a, b *item) int {
	worst := func(it *item) finding {
		if it.Findings == nil {
			return finding{rank: math.MaxInt}
		}
		return it.Findings[0]
	}
	return cmp.Or(
		cmp.Compare(worst(a).rank, worst(b).rank),
		compareFigures(worst(b).size, worst(a).size),
		cmp.Compare(a.bank, b.bank),
		cmp.Compare(a.place, b.place),
	)
}

func (it *item) judged() bool { return it.N >= leastToJudge }

// placed reports whether the item has a difficulty that means something.
func (it *item) placed() bool { return !math.IsNaN(it.Difficulty) }

// misfit is the distance from the model, beyond what chance gives.
func (it *item) misfit() float64 { return it.fit.Excess() }

// Level returns the style of the item's worst finding, if it has one.
func (it *item) Level() level {
	if it.Findings == nil {
		return ""
	}
	return it.Findings[0].Level
}

// faulty reports whether the item has a finding that is more than a remark.
func (it *item) faulty() bool { return it.Level() == serious || it.Level() == warning }

// flagCell sorts the worst kind of finding first.
func (it *item) flagCell() table.Cell {
	if it.Findings == nil {
		return table.Text("")
	}
	return table.Cell{Key: float64(it.Findings[0].rank), Tags: each(it.Findings, finding.tag)}
}
