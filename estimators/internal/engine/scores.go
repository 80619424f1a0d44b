package engine

import (
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Scores holds the complete-data score functions of a model: for each row of
// its table, the derivatives of that row with respect to a run of parameters.
// Standard errors come from sums of outer products of their posterior means.
type Scores struct {
	layout *Layout
	width  int
	rows   []scoreRows
	table  []float32
}

type scoreRows struct{ first, count, parameter uint32 }

// Span is a run of parameters.
type Span struct{ From, To int }

// Len returns the number of parameters.
func (s Span) Len() int { return s.To - s.From }

// Of returns the span's part of a vector of parameters.
func (s Span) Of(x []float64) []float64 { return x[s.From:s.To] }

// NewScores makes room for the scores of a model in which each group's row and
// each item's rows depend on the given parameters.
func (l *Layout) NewScores(job *work.Job, points int, groups, items []Span) (*Scores, error) {
	s := &Scores{layout: l, width: kernel.Pad(points)}
	total := 0
	add := func(span Span) {
		s.rows = append(s.rows, scoreRows{uint32(total), uint32(span.Len()), uint32(span.From)})
		total += span.Len()
	}
	for _, span := range groups {
		add(span)
	}
	for item, span := range items {
		for range l.first[item+1] - l.first[item] {
			add(span)
		}
	}
	if err := job.Afford(4*float64(total)*float64(s.width), "standard errors (see se=off)"); err != nil {
		return nil, err
	}
	s.table = make([]float32, total*s.width)
	return s, nil
}

// OfGroup returns the room for a group's score on its k-th parameter.
func (s *Scores) OfGroup(group, k int) []float32 { return s.room(uint32(group), k) }

// OfItem returns the room for the score of one category on the item's k-th parameter.
func (s *Scores) OfItem(item, category, k int) []float32 {
	return s.room(s.layout.first[item]+uint32(category), k)
}

func (s *Scores) room(row uint32, k int) []float32 {
	return s.table[(int(s.rows[row].first)+k)*s.width:][:s.width]
}

// sparse is a vector of parameters, with a value for each of several weightings.
type sparse struct {
	rows, parameters []uint32
	values           []float32
}

// list finds the score rows and the parameters that a person's likelihood involves.
func (s *Scores) list(person int, v *sparse) {
	rows := v.rows[:0]
	parameters := v.parameters[:0]
	add := func(row uint32) {
		r := s.rows[row]
		for k := range r.count {
			rows = append(rows, r.first+k)
			parameters = append(parameters, r.parameter+k)
		}
	}
	add(uint32(s.layout.Data.GroupOf(person)))
	for _, cell := range s.layout.Data.Answers[person] {
		add(s.layout.first[cell.Item()] + uint32(cell.Score()))
	}
	v.rows = rows
	v.parameters = parameters
	v.values = append(v.values[:0], make([]float32, len(rows))...)
}
