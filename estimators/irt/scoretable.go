package irt

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// ScoreTable returns the EAP given each total on a form made of some of the
// model's items (Thissen, Pommerich, Billeaud & Williams 1995).
func (m *Model) ScoreTable(job *work.Job, items []int) ([]Ability, error) {
	if len(items) == 0 {
		return nil, errors.New("the form has no items")
	}
	// A grid that suits the lowest and the highest total suits them all.
	extremes := &response.Data{Persons: make([]response.ID, 2), Answers: make([][]response.Cell, 2)}
	top := 0
	for i, item := range items {
		extremes.Items, top = append(extremes.Items, m.Items[item].ID), top+m.curves[item].steps
		extremes.Answers[0] = append(extremes.Answers[0], response.NewCell(i, 0))
		extremes.Answers[1] = append(extremes.Answers[1], response.NewCell(i, m.curves[item].steps))
	}
	if err := extremes.Count(job); err != nil {
		return nil, err
	}
	matched, err := model.Match(job, m, extremes)
	if err != nil {
		return nil, err
	}
	space := matched.Blocks[0].Space.(*Space)
	if err := job.Afford(8*float64(top+1)*float64(space.Points()), "the table of totals"); err != nil {
		return nil, err
	}
	t := totals{joint: engine.NewTable(top+1, space.Points()), logScale: make([]float64, 1, top+1), next: make([]float64, space.Points())}
	space.Population(0, t.joint.Row(0))
	w := sheet{nodes: space.Nodes}
	for i := 0; i < len(items) && job.Err() == nil; i++ {
		job.Report("adding up items", i, len(items))
		w.evaluate(m.curves[items[i]])
		t.add(w.p)
	}
	features, centre := moments(space.Nodes)
	abilities := make([]Ability, top+1)
	for total := range abilities {
		row := t.joint.Row(total)
		floats.Scale(1/floats.Sum(row), row)
		abilities[total] = fromMoments(centre, []float64{floats.Dot(row, features.Row(0)), floats.Dot(row, features.Row(1))})
	}
	return abilities, job.Err()
}

// totals holds the joint probability of each total and node. Each total has a
// scale of its own, since on a long test the rare ones would underflow.
type totals struct {
	joint          engine.Table
	logScale, next []float64
}

// add takes in one more item by the recursion of Lord & Wingersky (1984).
func (t *totals) add(p engine.Table) {
	highest := len(t.logScale) - 1
	t.logScale = t.logScale[:highest+p.Len()]
	for total := len(t.logScale) - 1; total >= 0; total-- {
		from, to := max(0, total-p.Len()+1), min(total, highest)
		scale := floats.Max(t.logScale[from : to+1])
		clear(t.next)
		for before := from; before <= to; before++ {
			factor, chances := math.Exp(t.logScale[before]-scale), p.Row(total-before)
			for q, x := range t.joint.Row(before) {
				if x > 1e-150 { // below this, products turn subnormal and slow
					t.next[q] += factor * x * chances[q]
				}
			}
		}
		sum := floats.Sum(t.next) + 1e-300
		floats.ScaleTo(t.joint.Row(total), 1/sum, t.next)
		t.logScale[total] = scale + math.Log(sum)
	}
}
