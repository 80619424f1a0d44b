package fit

import (
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/profiles"
	"github.com/psyql/psyql/estimators/internal/engine"
)

// run is the chosen start on its way to the maximum.
type run struct {
	*em
	engine.Estimate
	// The last exact E step.
	logP, counts engine.Table
	loglik       float64
	classSteps   int
}

func (r *run) resume(control engine.Control) (err error) {
	r.Estimate, err = r.layout.Resume(r.job, r.em, r.Estimate, control)
	return err
}

const (
	// From this many free classes, most end up empty unless persons are very many.
	manyClasses = 2000
	// A few steps on all classes find the empty ones, and a burst on the others then costs far less than the check
	// after it.
	firstBurst, laterBursts = 6, 20
)

// refine runs EM to the maximum, and ends with an exact E step there.
//
// Free proportions with no prior need two more things. A class that died too
// soon is revived. And where classes are many, EM goes in bursts on the live
// ones, and only the check between bursts looks at them all.
func (r *run) refine() (err error) {
	r.logP = engine.NewTable(r.layout.Rows(), r.Points())
	r.counts = engine.NewTable(r.layout.Rows(), r.Points())
	expect := r.layout.Expecter(r.job)
	free, isFree := r.form.(profiles.Saturated)
	isFree = isFree && free.Centres == nil
	inBursts := isFree && free.Groups == 1 && r.Points() >= manyClasses
	limit := r.Control.OrDefault().MaxIterations
	var live []int
	for burst := firstBurst; ; burst = laterBursts {
		control := r.Control
		if inBursts {
			control.MaxIterations = min(limit, r.Iterations+burst)
		}
		if err := r.resumeOn(live, control); err != nil {
			return err
		}
		if err := r.expectExactly(expect); err != nil {
			return err
		}
		x := slices.Clone(r.X)
		for group := 0; isFree && group < free.Groups; group++ {
			if engine.Revive(free.Roots(r.population(x), group), r.counts.Row(group)) {
				r.Termination = engine.IterationLimit
			}
		}
		if r.Termination.Converged() || r.Iterations >= limit {
			return nil
		}
		r.X = x
		if inBursts {
			live = r.liveClasses()
		}
	}
}

func (r *run) expectExactly(expect func(logP, counts engine.Table) (float64, error)) (err error) {
	if _, err := r.Fill(r.X, r.logP); err != nil {
		return err
	}
	r.loglik, err = expect(r.logP, r.counts)
	if err != nil {
		return err
	}
	collect := r.collector(r.counts)
	return r.each(func(item int, _ *shape) { collect(item, &r.cells[item]) })
}

// resumeOn goes on with EM on the live classes, or on all if that is nil.
func (r *run) resumeOn(live []int, control engine.Control) (err error) {
	before := r.Iterations
	if live == nil {
		err = r.resume(control)
		r.classSteps += (r.Iterations - before) * r.Points()
		return err
	}
	part := &em{items: r.items, classes: classes{lattice: r.lattice.Keep(live), layout: r.layout}}
	part.form = profiles.Saturated{Lattice: part.lattice, Groups: 1}
	for _, cells := range r.cellOf {
		part.cellOf = append(part.cellOf, pick(cells, live))
	}
	x := r.X
	r.X = slices.Concat(x[:r.itemSize], pick(r.population(x), live))
	r.Estimate, err = r.layout.Resume(r.job, part, r.Estimate, control)
	if err != nil {
		return err
	}
	r.classSteps += (r.Iterations - before) * len(live)
	shares := make([]float64, r.Points())
	for i, root := range r.population(r.X) {
		shares[live[i]] = root * root
	}
	copy(x, r.X[:r.itemSize])
	engine.ToRoots(r.population(x), shares)
	r.X = x
	return nil
}

// liveClasses lists those that hold a thousandth of a person, or a tenth of an equal share if that is less.
func (r *run) liveClasses() (live []int) {
	least := min(1e-3/r.Data.Respondents(), 0.1/float64(r.Points()))
	shares := make([]float64, r.Points())
	engine.FromRoots(shares, r.population(r.X))
	for class, share := range shares {
		if share >= least {
			live = append(live, class)
		}
	}
	return live
}

func pick[T any](all []T, kept []int) []T {
	some := make([]T, len(kept))
	for i, k := range kept {
		some[i] = all[k]
	}
	return some
}
