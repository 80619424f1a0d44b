package fit

import (
	"math"

	"github.com/psyql/psyql/estimators/cdm/internal/profiles"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/work"
)

// em is one start on the exact route, as an [engine.Model]. Its points are classes.
type em struct {
	*items
	classes
}

func (l *listing) newEM(job *work.Job) *em {
	return &em{items: l.newItems(job, l.lattice.Classes()), classes: l.classes}
}

func (e *em) Points() int { return e.lattice.Classes() }

func (e *em) Fill(x []float64, logP engine.Table) (logPrior float64, err error) {
	logPrior, err = e.evaluate(x, func(item int, probabilities []float64) {
		logs := make([][2]float64, 0, 16)
		for _, p := range probabilities {
			logs = append(logs, [2]float64{math.Log1p(-p), math.Log(p)})
		}
		rows := e.layout.Item(logP, item)
		wrong := rows.Row(0)
		right := rows.Row(1)
		for class, cell := range e.cellOf[e.shapeOf[item].index] {
			wrong[class] = logs[cell][0]
			right[class] = logs[cell][1]
		}
	})
	groups := e.layout.Groups(logP)
	logPrior += e.form.Weigh(e.population(x), groups)
	groups.Log()
	return logPrior, err
}

// collector returns the function that sums an item's counts by cell.
func (e *em) collector(counts engine.Table) func(item int, cells *rule.Cells) {
	return func(item int, cells *rule.Cells) {
		clear(cells.Right)
		clear(cells.Total)
		rows := e.layout.Item(counts, item)
		wrong := rows.Row(0)
		right := rows.Row(1)
		for class, cell := range e.cellOf[e.shapeOf[item].index] {
			cells.Right[cell] += right[class]
			cells.Total[cell] += right[class] + wrong[class]
		}
	}
}

func (e *em) Maximise(x []float64, counts engine.Table, next []float64) error {
	copy(next, x)
	e.form.Maximise(e.population(next), e.layout.Groups(counts))
	return e.maximise(next, e.collector(counts))
}

// StretchesRoots implements [engine.Mixture]. With fewer persons the likelihood has many maxima, between which
// longer steps would wander. The rates of a few classes the acceleration learns by itself.
func (e *em) StretchesRoots() bool {
	const leastPerClass, leastClasses = 5, 100
	free, isFree := e.form.(profiles.Saturated)
	perClass := e.Data.Respondents() / float64(e.Points())
	isWorthwhile := perClass >= leastPerClass && e.Points() >= leastClasses
	return isFree && free.Centres == nil && free.Groups == 1 && isWorthwhile
}

func (e *em) Confine(x, plain []float64) {
	e.confine(x, plain)
	e.form.Confine(e.population(x), e.population(plain))
}

func (e *em) Distance(x, y []float64) float64 {
	return e.distance(x, y, e.form.Distance(e.population(x), e.population(y)))
}

// Revise changes nothing, since priors are learnt between runs of EM.
func (*em) Revise([]float64, float64) (bool, error) { return false, nil }
