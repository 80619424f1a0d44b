package classical

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Role is the part that a group has in a comparison.
type Role int

// The roles.
const (
	Reference Role = iota
	Focal
	LeftOut
)

// Comparison says whom a test of differential item functioning compares.
type Comparison struct {
	// Roles has one for each group of the data.
	Roles []Role
	// Match holds each person's standing. If it is nil, that is their total.
	Match []response.ID
	// Purify takes the items that function differently out of the total by which the others are judged.
	Purify bool
}

// Finding is what every test of an item gives. An undefined figure is NaN.
type Finding struct {
	ID                 response.ID
	NReference, NFocal int
	Chi2, P            float64
	// Excluded says that purification has taken the item out of the other items' totals.
	Excluded bool
	Flags    response.Flags
}

func (f *Finding) finding() *Finding { return f }

// countFlags returns the warnings that follow from the smaller group's number of answers.
func (f *Finding) countFlags(tally response.Tally) response.Flags {
	n := min(f.NReference, f.NFocal)
	return response.NoResponses.If(n == 0) | response.FewResponses.If(0 < n && n < response.FewResponsesBelow) |
		response.Constant.If(tally.Constant())
}

const (
	// significance is the level at which an item counts as functioning differently.
	significance = 0.05
	// mostRounds of purification are rarely reached: it mostly settles in three or four.
	mostRounds = 12
)

// purified tests every item and, if asked, tests again without the significant
// items in the total, until the same ones are found (Lord 1980). An item always
// stays in its own total (Holland & Thayer 1988).
func purified[T interface{ finding() *Finding }](
	c Comparison, items int, test func(excluded []bool) ([]T, error),
) ([]T, error) {
	excluded := make([]bool, items)
	var earlier [][]bool
	for last := !c.Purify || c.Match != nil; ; {
		results, err := test(excluded)
		if err != nil {
			return nil, err
		}
		findings := make([]*Finding, items)
		for item, result := range results {
			findings[item] = result.finding()
			findings[item].Excluded = excluded[item]
		}
		found := significant(findings)
		if last || slices.Equal(found, excluded) {
			return results, nil
		}
		// Items near the level can go in and out for ever. They end up out.
		last = len(earlier) == mostRounds ||
			slices.ContainsFunc(earlier, func(set []bool) bool { return slices.Equal(set, found) })
		for item := range found {
			found[item] = found[item] || last && excluded[item]
		}
		earlier = append(earlier, excluded)
		excluded = found
	}
}

// significant marks the items that function differently, but no more than the
// worse half. In a large sample a biased total makes nearly every item significant.
func significant(findings []*Finding) []bool {
	var items []int
	tested := 0
	for item, f := range findings {
		if !math.IsNaN(f.P) {
			tested++
		}
		if f.P < significance {
			items = append(items, item)
		}
	}
	slices.SortStableFunc(items, func(i, j int) int { return cmp.Compare(findings[j].Chi2, findings[i].Chi2) })
	marked := make([]bool, len(findings))
	for _, item := range items[:min(len(items), tested/2)] {
		marked[item] = true
	}
	return marked
}

// standing is what the persons of one stratum share.
type standing struct {
	form int
	// total is over the items that are not excluded.
	total float64
	// match is the key of Comparison.Match, if there is one. Then the others are zero.
	match string
}

// side is one group's answers to an item, among persons who are matched.
type side struct {
	scores []float64 // the weighted number of each score
	// heads is the number of answers, and spread is Σw² for sampling weights and heads otherwise.
	heads, spread float64
}

// table is a stratum's answers to an item, by [Role].
type table [2]side

func newTable(scores int) table {
	return table{{scores: make([]float64, scores)}, {scores: make([]float64, scores)}}
}

// stratifier sorts persons by their standing, and counts each stratum's answers.
type stratifier struct {
	Comparison
	job    *work.Job
	data   *response.Data
	forms  []form.Form
	formOf []int
	// skips is nil unless persons who skipped items are matched on the whole test.
	skips *prorater
}

func newStratifier(job *work.Job, data *response.Data, c Comparison) (*stratifier, error) {
	forms, err := form.All(job, data)
	if err != nil {
		return nil, err
	}
	if len(forms) == 0 {
		return nil, model.ErrNoResponses
	}
	s := &stratifier{Comparison: c, job: job, data: data, forms: forms, formOf: make([]int, len(data.Answers))}
	for i, f := range forms {
		for _, person := range f {
			s.formOf[person] = i
		}
	}
	return s, nil
}

// severalForms reports whether totals of different sets of items are at work.
func (s *stratifier) severalForms() bool { return s.Match == nil && len(s.forms) > 1 }

func (s *stratifier) standingOf(person int, excluded []bool) standing {
	if s.Match != nil {
		return standing{match: s.Match[person].Key()}
	}
	total := 0.0
	for _, cell := range s.data.Answers[person] {
		if !excluded[cell.Item()] {
			total += s.data.Mark(cell.Item(), cell.Score())
		}
	}
	if s.skips != nil && s.skips.covers(person) {
		return standing{form: wholeTest, total: roundTotal(total + s.skips.credit(person, total, excluded))}
	}
	return standing{form: s.formOf[person], total: roundTotal(total)}
}

// roundTotal makes equal the sums of fractional marks that differ only by rounding.
func roundTotal(total float64) float64 {
	const precision = 1e6
	return math.Round(total*precision) / precision
}

// each shows visit every item's table in every stratum, with one of the stratum's
// persons. The table is valid during the call.
func (s *stratifier) each(excluded []bool, visit func(item int, at standing, person int, t *table)) error {
	tables := make([]table, len(s.data.Items))
	for item, tally := range s.data.Tallies {
		tables[item] = newTable(len(tally.Scores))
	}
	var touched []int
	for _, stratum := range form.Partition(s.data, func(person int) standing {
		return s.standingOf(person, excluded)
	}) {
		for _, person := range stratum {
			if err := s.job.Err(); err != nil {
				return err
			}
			touched = s.count(tables, touched, int(person))
		}
		at := s.standingOf(int(stratum[0]), excluded)
		for _, item := range touched {
			visit(item, at, int(stratum[0]), &tables[item])
			for role, counted := range tables[item] {
				clear(counted.scores)
				tables[item][role] = side{scores: counted.scores}
			}
		}
		touched = touched[:0]
	}
	return nil
}

// count adds a person's answers to the tables, and appends to touched the items that had none.
func (s *stratifier) count(tables []table, touched []int, person int) []int {
	role := s.Roles[s.data.GroupOf(person)]
	if role == LeftOut {
		return touched
	}
	w := s.data.Weight(person)
	heads := form.Heads(s.data, person)
	for _, cell := range s.data.Answers[person] {
		both := &tables[cell.Item()]
		if both[Reference].heads+both[Focal].heads == 0 {
			touched = append(touched, cell.Item())
		}
		own := &both[role]
		own.scores[cell.Score()] += w
		own.heads += heads
		own.spread += w * w / heads
	}
	return touched
}
