package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/work"
)

// fit is a model being estimated (Bock & Aitkin 1981), as an [engine.Model].
// Its vector of parameters holds the items', then each group's.
type fit struct {
	job    *work.Job
	layout *engine.Layout
	FitOptions

	items       []unknown
	form        abilities
	groupPriors []groupPrior
	reference   int // the group that sets the scale, unless anchors do
	// The fit works in z, where θ = origin + unit·z. Anchors fix z's zero;
	// they or fixed slopes fix its unit.
	origin, unit         float64
	anchored, fixedSlope bool

	nodes         []float64
	gridSlopes    []float64 // when the grid was last checked
	probabilities engine.Table
	climbers      work.PerWorker[climber]
}

func (f *fit) itemParameters() int { return f.items[len(f.items)-1].span.To }

func (f *fit) group(x []float64, g int) []float64 {
	return x[f.itemParameters()+g*f.form.size():][:f.form.size()]
}

func (f *fit) groups(x []float64) []Distribution {
	groups := make([]Distribution, f.layout.Data.GroupCount())
	for g := range groups {
		groups[g] = f.form.distribution(f.group(x, g))
	}
	return groups
}

func (f *fit) eachItem(visit func(w *climber, item int, u *unknown)) error {
	return f.job.Ranges(len(f.items), itemsATask, func(worker, from, to int) {
		w := f.climbers.Get(worker)
		w.nodes = f.nodes
		for item := from; item < to; item++ {
			visit(w, item, &f.items[item])
		}
	})
}

func (f *fit) Points() int { return len(f.nodes) }

func (f *fit) Fill(x []float64, logP engine.Table) (logPrior float64, err error) {
	resize(&f.probabilities, logP.Len(), logP.Points)
	for g, group := range f.groups(x) {
		group.weigh(f.nodes, logP.Row(g))
	}
	f.layout.Groups(logP).Log()
	logPrior = f.groupLogPrior(logP)
	for item := range f.items {
		logPrior += f.items[item].logPrior(f.items[item].span.Of(x))
	}
	return logPrior, f.eachItem(func(_ *climber, item int, u *unknown) {
		p, rows := f.layout.Item(f.probabilities, item), f.layout.Item(logP, item)
		u.curve(x).probabilities(f.nodes, p)
		copy(rows.Values, p.Values)
		rows.Log()
	})
}

func (f *fit) Maximise(x []float64, counts engine.Table, next []float64) error {
	copy(next, x)
	err := f.eachItem(func(w *climber, item int, u *unknown) {
		if u.free() > 0 {
			w.climb(u, u.curve(next), f.layout.Item(f.probabilities, item), f.layout.Item(counts, item))
		}
	})
	for g, prior := range f.groupPriors {
		persons := prior.counts(f.nodes)
		floats.Add(persons, counts.Row(g))
		f.form.maximise(f.group(next, g), f.nodes, persons)
	}
	if f.form == (normal{}) && !f.anchored {
		f.standardise(next, floats.Sum(counts.Row(f.reference)))
	}
	return err
}

func (f *fit) Confine(x, plain []float64) {
	for item := range f.items {
		u := &f.items[item]
		if u.kind == ThreePL && u.floorPrior {
			u.span.Of(x)[2] = max(u.span.Of(x)[2], u.span.Of(plain)[2]/2)
		}
		u.confine(u.span.Of(x))
	}
	for g := range f.layout.Data.GroupCount() {
		f.form.confine(f.group(x, g), f.group(plain, g))
	}
}

// Distance looks at the slopes, intercepts, difficulties and the groups' moments.
func (f *fit) Distance(x, y []float64) (distance float64) {
	for item := range f.items {
		u := &f.items[item]
		c, d, change := u.curve(x), u.curve(y), 0.0
		for k, value := range c.parameters {
			change = max(change, math.Abs(value-d.parameters[k]))
		}
		// Near a slope of zero a difficulty is not determined, however it moves.
		if moved := math.Abs(c.parameters[1]/c.slope() - d.parameters[1]/d.slope()); moved > change {
			change = min(moved, 10*change)
		}
		distance = max(distance, change*min(1, u.stepFirmness))
	}
	others := f.groups(y)
	for g, group := range f.groups(x) {
		distance = max(distance, math.Abs(float64(group.Mean-others[g].Mean)), math.Abs(float64(group.SD-others[g].SD)))
	}
	return distance
}
