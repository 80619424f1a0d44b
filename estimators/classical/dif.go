package classical

import (
	"math"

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

// Comparison says whom [MantelHaenszel] compares.
type Comparison struct {
	// Roles has one for each group of the data.
	Roles []Role
	// Match is equal for the persons who are compared. Nil matches on the total within each form.
	Match func(person int) string
}

// DIF is the test of one item. An undefined figure is NaN.
type DIF struct {
	ID                 response.ID
	NReference, NFocal int
	// OddsRatio is above 1, and Delta below 0, where the item favours the reference group.
	OddsRatio, Delta, SEDelta float64
	Chi2, P                   float64
	// Class is A, B or C, or empty where there is no test.
	Class string
	Flags response.Flags
}

// MantelHaenszel tests every item for differential functioning.
func MantelHaenszel(job *work.Job, data *response.Data, c Comparison) ([]DIF, error) {
	strata, severalForms, err := c.strata(job, data)
	if err != nil {
		return nil, err
	}
	if len(strata) == 0 {
		return nil, model.ErrNoResponses
	}
	t, sums := newTabulator(data), make([]mantel, len(data.Items))
	for _, stratum := range strata {
		for _, person := range stratum {
			if err := job.Err(); err != nil {
				return nil, err
			}
			if role := c.Roles[data.GroupOf(int(person))]; role != LeftOut {
				t.addPerson(int(person), role)
			}
		}
		t.closeStratum(sums)
	}
	all := make([]DIF, len(sums))
	for item := range sums {
		d := sums[item].judge(data.Tallies[item])
		d.ID, d.Flags = data.Items[item], d.Flags|response.Incomplete.If(severalForms && d.Flags.Has(response.Unmatched))
		all[item] = d
	}
	return all, nil
}

func (c Comparison) strata(job *work.Job, data *response.Data) (strata []form.Form, severalForms bool, err error) {
	if c.Match != nil {
		return form.Partition(data, c.Match), false, nil
	}
	forms, err := form.All(job, data)
	formOf := make([]int, len(data.Answers))
	for i, f := range forms {
		for _, person := range f {
			formOf[person] = i
		}
	}
	strata = form.Partition(data, func(person int) [2]int { return [2]int{formOf[person], form.Total(data.Answers[person])} })
	return strata, len(forms) > 1, err
}

// tabulator counts the answers of one stratum at a time.
type tabulator struct {
	data    *response.Data
	tables  []table
	touched []int
}

func newTabulator(data *response.Data) *tabulator {
	t := &tabulator{data: data, tables: make([]table, len(data.Items))}
	for item, tally := range data.Tallies {
		for role := range t.tables[item] {
			t.tables[item][role].scores = make([]float64, len(tally.Scores))
		}
	}
	return t
}

func (t *tabulator) addPerson(person int, role Role) {
	w, heads := t.data.Weight(person), form.Heads(t.data, person)
	spread := w * w / heads
	for _, cell := range t.data.Answers[person] {
		both := &t.tables[cell.Item()]
		if both[Reference].heads+both[Focal].heads == 0 {
			t.touched = append(t.touched, cell.Item())
		}
		s := &both[role]
		s.scores[cell.Score()] += w
		s.heads, s.spread = s.heads+heads, s.spread+spread
	}
}

func (t *tabulator) closeStratum(sums []mantel) {
	for _, item := range t.touched {
		sums[item].add(&t.tables[item])
		for role, s := range t.tables[item] {
			clear(s.scores)
			t.tables[item][role] = side{scores: s.scores}
		}
	}
	t.touched = t.touched[:0]
}

// deltaUnit turns a log odds ratio into the ETS scale of difficulty.
const deltaUnit = 2.35

func (m *mantel) judge(tally response.Tally) DIF {
	psi, se := m.oddsRatio()
	d := DIF{NReference: int(m.heads[Reference]), NFocal: int(m.heads[Focal]), OddsRatio: psi, Delta: -deltaUnit * math.Log(psi), SEDelta: deltaUnit * se}
	d.Chi2, d.P = m.test(len(tally.Scores) == 2)
	d.Class = d.class()
	smaller := Focal
	if m.heads[Reference] < m.heads[Focal] {
		smaller = Reference
	}
	n := m.heads[smaller]
	d.Flags = response.NoResponses.If(n == 0) | response.FewResponses.If(0 < n && n < response.FewResponsesBelow) |
		response.Constant.If(tally.Constant()) | response.Unbounded.If(math.IsInf(d.Delta, 0)) |
		response.Unmatched.If(m.matched[smaller] < n/2 || n > 0 && m.variance == 0 && !tally.Constant())
	return d
}

// class applies the ETS rules: A unless |delta| is at least 1 and differs from 0
// at the 5% level; C if it is also at least 1.5 and is above 1 at that level.
func (d DIF) class() string {
	switch size := math.Abs(d.Delta); {
	case math.IsNaN(d.P):
		return ""
	case size < 1 || d.P >= 0.05:
		return "A"
	case math.IsInf(size, 0) || size >= 1.5 && size-1 > oneSided*d.SEDelta:
		return "C"
	}
	return "B"
}
