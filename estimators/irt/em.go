package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// fit is a model being estimated (Bock & Aitkin 1981), as an [engine.Model].
// Its vector of parameters holds the items', then each group's.
type fit struct {
	job    *work.Job
	layout *engine.Layout
	FitOptions

	items     []unknown
	form      abilities
	reference int // the group that sets the scale, unless anchors do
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
	for g := range f.layout.Data.GroupCount() {
		f.form.maximise(f.group(next, g), f.nodes, counts.Row(g))
	}
	if f.form == (normal{}) && !f.anchored {
		f.standardise(next, floats.Sum(counts.Row(f.reference)))
	}
	return err
}

// standardise is the reduction step of PX-EM (Liu, Rubin & Wu 1998): the M step
// let the n persons of the reference group have any mean μ and variance v, and
// this puts the scale back. The new zero m and unit s maximise
//
//	−n·[ln s + (v + (μ − m)²)/2s²] + Σ ln prior(a·s, d + a·m),
//
// for taking m = μ and s = √v would converge to the wrong point under a prior.
func (f *fit) standardise(x []float64, n float64) {
	var ad, aaSteps, a1, aa float64
	for item := range f.items {
		if u := &f.items[item]; u.weakPrior && u.free() > 0 {
			c := u.curve(x)
			ad += c.slope() * floats.Sum(c.intercepts()) / stepPriorVariance
			aaSteps += c.slope() * c.slope() * float64(c.steps) / stepPriorVariance
			a1 += c.slope() * slopePriorMean / slopePriorVariance
			aa += c.slope() * c.slope() / slopePriorVariance
		}
	}
	reference := f.group(x, f.reference)
	mu, v, s := reference[0], reference[1]*reference[1], reference[1]
	if !f.fixedSlope {
		s = 1
	}
	m := (n*mu/(s*s) - ad) / (n/(s*s) + aaSteps)
	v += (mu - m) * (mu - m)
	sd := math.Sqrt(v)
	if s = 1; !f.fixedSlope {
		s, sd = sd, 1
		for range 5 {
			gradient, curvature := n*(v/(s*s)-1)/s+a1-aa*s, 2*n*v/(s*s*s*s)+aa
			s = max(s/2, s+gradient/curvature)
		}
	}
	for item := range f.items {
		if u := &f.items[item]; u.free() > 0 {
			u.curve(x).substitute(m, s)
			u.confine(u.span.Of(x))
		}
	}
	for g := range f.layout.Data.GroupCount() {
		group := f.group(x, g)
		group[0], group[1] = (group[0]-m)/s, group[1]/s
	}
	reference[0], reference[1] = 0, sd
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

func (f *fit) Revise(x []float64, distance float64) (changed bool, err error) {
	if f.Prior != model.None {
		changed = f.restrainRunaways(x)
	}
	if f.form != (normal{}) {
		return changed, nil
	}
	regridded, err := f.checkGrid(x, distance)
	return changed || regridded, err
}

// restrainRunaways gives the weak prior, for good, to items that are heading
// for a step function.
func (f *fit) restrainRunaways(x []float64) (changed bool) {
	const runawaySlope, looseSlope, runawayIntercept = 8, 4, 30
	sd := float64(f.form.distribution(f.group(x, f.reference)).SD)
	for item := range f.items {
		u := &f.items[item]
		if u.weakPrior || u.free() == 0 {
			continue
		}
		c := u.curve(x)
		slope := math.Abs(c.slope()) * sd
		steep := u.first == 0 && (slope > runawaySlope || slope > looseSlope && u.slopeFirmness < 4*sd*sd)
		if steep || floats.Norm(c.intercepts(), math.Inf(1)) > runawayIntercept {
			u.weakPrior, changed = true, true
		}
	}
	return changed
}

// checkGrid lays a new grid if the populations have left this one, or if the
// slopes have moved since the last look and need a finer one.
func (f *fit) checkGrid(x []float64, distance float64) (changed bool, err error) {
	groups := f.groups(x)
	needed, sd := covering(groups, gridReach-0.75)
	covered := f.nodes != nil && f.nodes[0] <= needed.low && needed.high <= f.nodes[len(f.nodes)-1]
	slopes := []float64{1 / sd}
	for item := range f.items {
		slopes = append(slopes, f.items[item].curve(x).slope())
	}
	const settled, moved = 0.5, 0.05
	if covered && (distance > settled || floats.Distance(slopes, f.gridSlopes, 2) < moved*floats.Norm(slopes, 2)) {
		return false, nil
	}
	f.gridSlopes = slopes
	finest, err := finestSD(f.job, f.layout, func(item int) curve { return f.items[item].curve(x) }, floats.Norm(slopes[1:], math.Inf(1)), groups)
	if err != nil || covered && f.nodes[1]-f.nodes[0] <= mostSpacing*finest {
		return false, err
	}
	// With room to spare, since each change of grid restarts the acceleration.
	span, _ := covering(groups, gridReach)
	count, err := span.count(f.job, f.layout, 0.9*mostSpacing*finest)
	if err == nil {
		f.nodes = span.nodes(count)
	}
	return true, err
}
