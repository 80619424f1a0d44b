package fitting

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// evaluatorFor returns a worker's evaluator, set to some nodes and to an item's curve at x.
func (f *Fit) evaluatorFor(worker, item int, x, nodes []float64) *evaluator {
	e := f.evaluators.Get(worker)
	e.Nodes = nodes
	e.curve = f.Table.Items[item].Curve(x, e.curve.Parameters)
	return e
}

// tabulate gives the integrator the model at x, with thin items and raters averaged over their posteriors or not.
func (f *Fit) tabulate(x []float64, averaged bool) error {
	g := f.integrator
	f.Population.tabulate(x, g.Nodes, g.GroupLogP)
	copy(g.Severities, f.Raters.Severities(x))
	clear(g.SeverityVariances)
	if averaged {
		copy(g.SeverityVariances, f.Raters.variances)
	}
	return g.EachItem(func(worker, item int) {
		it := &f.Table.Items[item]
		var spread itemmodel.Spread
		if averaged {
			spread = it.Spread
		}
		e := f.evaluators.Get(worker)
		e.Nodes = g.ItemNodes
		if it.TwoParameter() { // without the cost of making a curve
			e.TwoParameterLogs(x[it.Index[0]], x[it.Index[1]], spread)
		} else {
			e.curve = it.Curve(x, e.curve.Parameters)
			e.LogProbabilities(e.curve, spread)
		}
		g.SetItem(item, e.P)
	})
}

func (f *Fit) logPriorAt(x []float64) float64 {
	return f.Table.ItemsLogPrior(x) + f.Population.logPrior(x, f.integrator.GroupLogP) + f.Raters.logPrior(x)
}

// Evaluate is the E step (Bock & Aitkin 1981). It returns the log-posterior.
func (f *Fit) Evaluate(x []float64) (float64, error) {
	if err := f.tabulate(x, true); err != nil {
		return 0, err
	}
	loglik, err := f.integrator.Expect()
	f.logPrior = f.logPriorAt(x)
	return loglik + f.logPrior + f.offset, err
}

// Noise allows for rounding, and for an extrapolation that anticipates the next change in the priors.
func (f *Fit) Noise() float64 {
	noise := f.integrator.Noise + f.lastChange
	if f.Table.Thin {
		// Steps that are negligible for each of very many parameters still add up to a gain.
		const gainPerParameter = 0.05 // times the tolerance
		noise += gainPerParameter * f.OrDefault().Tolerance * float64(len(f.Table.Parameters))
	}
	return noise
}

func (f *Fit) counts(item int) (nodes []float64, p, counts engine.Table) {
	return f.integrator.ItemNodes, engine.Table{}, f.integrator.Counts(item)
}

// weigh sums up what the counts of the last E step, which was at x, say of the items.
func (f *Fit) weigh(x []float64) error {
	if err := f.Table.Weigh(x, f.counts); err != nil {
		return err
	}
	if len(f.Population.Sizes) > 1 && f.Table.AnyRegularised() {
		f.setGroupsMeans(x)
	}
	f.Cohort = f.Table.Cohort(x, f.Population.persons(), f.Population.withinSD(x))
	return nil
}

// setGroupsMeans tells each item the mean of its takers' groups' means.
func (f *Fit) setGroupsMeans(x []float64) {
	sums := make([]float64, len(f.Items))
	for person, answers := range f.Data.Answers {
		mean, _ := f.Population.Moments(x, f.Data.GroupOf(person))
		mean *= f.Data.Weight(person)
		for _, cell := range answers {
			sums[cell.Item()] += mean
		}
	}
	for item, sum := range sums {
		if tally := &f.Items[item].Tally; tally.N > 0 {
			f.Table.Items[item].Evidence.GroupsMean = sum / tally.Total()
		}
	}
}

// Update learns the priors, takes the M step, and puts the scale back.
func (f *Fit) Update(x, next []float64) error {
	if err := f.weigh(x); err != nil {
		return err
	}
	g := f.integrator
	change := f.Table.Learn(x, f.Cohort)
	f.Population.learn(x, g.Nodes, g.GroupCounts, f.Cohort)
	change += f.Raters.learn(x, g.Raters, f.Cohort)
	f.Raters.passOn(f.Data, f.Population)
	change += f.logPriorAt(x) - f.logPrior
	f.offset -= change
	f.lastChange = math.Abs(change)

	copy(next, x)
	if err := f.Table.Maximise(next, f.counts); err != nil {
		return err
	}
	f.Population.maximise(next, g.Nodes, g.GroupCounts)
	f.Raters.maximise(next, g.Raters, f.Cohort)
	f.standardise(next)
	return nil
}

// standardise is the reduction step of PX-EM (Liu, Rubin & Wu 1998): the M step let the reference group have any
// mean and SD, and the severities any mean. The priors move with the scale, so this leaves the objective as it is.
func (f *Fit) standardise(x []float64) {
	f.Population.substitute(x, f.Raters.centre(x), 1)
	if f.Population.Anchored || f.Population.isHistogram() {
		return
	}
	origin, unit := f.Population.Standard(x)
	f.substitute(x, origin, unit)
}

// substitute rewrites the whole model as a function of z′, where z = origin + unit·z′.
func (f *Fit) substitute(x []float64, origin, unit float64) {
	f.Table.Substitute(x, origin, unit)
	f.Population.substitute(x, origin, unit)
	f.Raters.stretch(x, unit)
}

// Confine moves an extrapolated x back among the valid parameters.
func (f *Fit) Confine(x, plain []float64) {
	f.Table.Confine(x, plain)
	f.Population.confine(x, plain)
	f.Raters.confine(x)
}

// Distance returns the largest difference in a well-determined parameter.
func (f *Fit) Distance(x, y []float64) float64 {
	return max(f.Table.Distance(x, y), f.Population.distance(x, y), f.Raters.distance(x, y, f.integrator.Raters))
}

// Revise gives priors to what runs away, and keeps the grid fit for the model.
func (f *Fit) Revise(x []float64, distance float64) (changed bool, err error) {
	items := f.Table.RestrainRunaways(x, f.Population.withinSD(x))
	groups := f.Population.restrainRunaways(x)
	regridded, err := f.checkGrid(x, distance)
	return items || groups || regridded, err
}
