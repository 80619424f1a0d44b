package cdm

import (
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/work"
)

// refined is an estimate with an exact E step at it.
type refined struct {
	*fit
	engine.Estimate
	logP, counts engine.Table
	loglik       float64
}

// refine runs EM to the maximum, reviving classes that died too soon. With more
// classes than persons most end up empty, so EM then goes in bursts on the
// live ones, and only the check between bursts looks at them all.
func (s *structure) refine(job *work.Job, rough engine.Estimate) (r refined, err error) {
	const manyClasses, firstBurst, laterBursts = 2000, 6, 20
	r = refined{fit: s.newFit(job, s.Prior), Estimate: rough}
	r.logP, r.counts = engine.NewTable(s.layout.Rows(), r.Points()), engine.NewTable(s.layout.Rows(), r.Points())
	expect := s.layout.Expecter(job)
	_, free := s.form.(saturated)
	limit, burst := s.OrDefault().MaxIterations, firstBurst
	for live := []int(nil); ; burst = laterBursts {
		control := s.Control
		if free && r.Points() >= manyClasses {
			control.MaxIterations = min(limit, r.Iterations+burst)
		}
		if err = r.run(live, control); err != nil {
			return r, err
		}
		if _, err = r.Fill(r.X, r.logP); err != nil {
			return r, err
		}
		if r.loglik, err = expect(r.logP, r.counts); err != nil {
			return r, err
		}
		x := slices.Clone(r.X)
		if free && engine.Revive(s.population(x), r.counts.Row(0)) {
			r.Converged = false
		}
		if r.Converged || r.Iterations >= limit {
			return r, nil
		}
		if r.X = x; free && r.Points() >= manyClasses {
			live = s.liveClasses(x)
		}
	}
}

// run goes on with EM on the live classes, or on all if that is nil.
func (r *refined) run(live []int, control engine.Control) (err error) {
	if live == nil {
		r.Estimate, err = r.layout.Resume(r.job, r.fit, r.Estimate, control)
		return err
	}
	part, x := *r.fit, r.X
	part.structure, r.X = r.keep(live), slices.Concat(x[:r.itemParameters()], pick(r.population(x), live))
	if r.Estimate, err = r.layout.Resume(r.job, &part, r.Estimate, control); err != nil {
		return err
	}
	shares := make([]float64, r.Points())
	for i, share := range part.weights(r.X) {
		shares[live[i]] = share
	}
	copy(x, r.X[:r.itemParameters()])
	r.form.maximise(r.population(x), shares)
	r.X = x
	return nil
}

// liveClasses lists those that hold a thousandth of a person, or a tenth of an equal share if that is less.
func (s *structure) liveClasses(x []float64) (live []int) {
	least := min(1e-3/s.layout.Data.Respondents(), 0.1/float64(len(s.lattice.first)))
	for class, share := range s.weights(x) {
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

// keep returns as much of the structure as EM needs, on some of its classes.
func (s *structure) keep(classes []int) *structure {
	part, shapes := *s, map[*shape]*shape{}
	part.lattice = &lattice{first: pick(s.lattice.first, classes)}
	part.form, part.items = saturated{part.lattice}, nil
	for _, item := range s.items {
		if shapes[item] == nil {
			shapes[item] = &shape{item.Rule, item.bits, pick(item.cellOf, classes), item.reached}
		}
		part.items = append(part.items, shapes[item])
	}
	return &part
}
