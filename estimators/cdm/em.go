package cdm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// fit is one block being estimated, as an [engine.Model]. Its vector of
// parameters holds the items', then the population's.
type fit struct {
	*structure
	job   *work.Job
	prior model.Prior
	cells []Cells
	p     [][]float64 // each item's probabilities at the last Fill
}

func (s *structure) newFit(job *work.Job, prior model.Prior) *fit {
	f := &fit{structure: s, job: job, prior: prior}
	for item, shape := range s.items {
		cells, tally := NewCells(shape), s.layout.Data.Tallies[item]
		for cell, reached := range shape.reached {
			cells.Prior[cell] = reached && (prior == model.Weak || prior != model.None && (tally.Constant() || tally.N < ThinCell))
		}
		f.cells, f.p = append(f.cells, cells), append(f.p, make([]float64, shape.Cells()))
	}
	return f
}

func (f *fit) eachItem(visit func(item int, s *shape)) error {
	return f.job.Ranges(len(f.items), 1+16_000/(200+f.Points()), func(_, from, to int) {
		for item := from; item < to; item++ {
			visit(item, f.items[item])
		}
	})
}

func (f *fit) Points() int { return len(f.lattice.first) }

func (f *fit) Fill(x []float64, logP engine.Table) (logPrior float64, err error) {
	f.form.weigh(f.population(x), logP.Row(0))
	f.layout.Groups(logP).Log()
	err = f.eachItem(func(item int, s *shape) {
		s.Probabilities(f.spans[item].Of(x), f.p[item])
		logs := make([][2]float64, 0, 16)
		for _, p := range f.p[item] {
			logs = append(logs, [2]float64{math.Log1p(-p), math.Log(p)})
		}
		rows := f.layout.Item(logP, item)
		wrong, right := rows.Row(0), rows.Row(1)
		for class, cell := range s.cellOf {
			wrong[class], right[class] = logs[cell][0], logs[cell][1]
		}
	})
	for item, cells := range f.cells {
		logPrior += cells.LogPrior(f.p[item])
	}
	return logPrior, err
}

// collect sums an item's counts by cell.
func (f *fit) collect(item int, counts engine.Table) Cells {
	cells, rows := f.cells[item], f.layout.Item(counts, item)
	clear(cells.Right)
	clear(cells.Total)
	wrong, right := rows.Row(0), rows.Row(1)
	for class, cell := range f.items[item].cellOf {
		cells.Right[cell] += right[class]
		cells.Total[cell] += right[class] + wrong[class]
	}
	return cells
}

func (f *fit) Maximise(x []float64, counts engine.Table, next []float64) error {
	copy(next, x)
	f.form.maximise(f.population(next), counts.Row(0))
	return f.eachItem(func(item int, s *shape) { f.collect(item, counts).Maximise(s, f.spans[item].Of(next)) })
}

func (f *fit) Confine(x, plain []float64) {
	for item, s := range f.items {
		s.Confine(f.spans[item].Of(x), f.spans[item].Of(plain))
	}
	f.form.confine(f.population(x), f.population(plain))
}

// Distance looks at the probabilities, in proportion to the persons who
// determine them up to a hundred, and at the class proportions.
func (f *fit) Distance(x, y []float64) (distance float64) {
	var p, q []float64
	for item, s := range f.items {
		p, q = slices.Grow(p[:0], s.Cells())[:s.Cells()], slices.Grow(q[:0], s.Cells())[:s.Cells()]
		s.Probabilities(f.spans[item].Of(x), p)
		s.Probabilities(f.spans[item].Of(y), q)
		for cell, persons := range f.cells[item].Total {
			distance = max(distance, math.Abs(p[cell]-q[cell])*min(1, persons/100))
		}
	}
	return max(distance, floats.Distance(f.weights(x), f.weights(y), math.Inf(1)))
}

// Revise waits for the counts to settle before it decides which cells are thin.
func (f *fit) Revise(_ []float64, distance float64) (changed bool, _ error) {
	const settled = 0.002
	if f.prior == model.None || distance > settled {
		return false, nil
	}
	for item, cells := range f.cells {
		for cell, reached := range f.items[item].reached {
			if reached && cells.Total[cell] < ThinCell*f.layout.Data.Tallies[item].DesignEffect && !cells.Prior[cell] {
				cells.Prior[cell], changed = true, true
			}
		}
	}
	return changed, nil
}
