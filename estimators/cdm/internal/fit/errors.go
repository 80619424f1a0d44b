package fit

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/profiles"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
)

const (
	// mostInverted is the number of item parameters up to which the whole
	// information matrix is inverted, in about a second. Beyond it each item stands alone.
	mostInverted = 1200
	// The commonest classes with at least one expected person enter that
	// matrix singly, up to this many. The others enter as one.
	mostClasses = 256
)

// addCovariances gives each item its block of the inverse information. That is
// the cross-product of the persons' scores, with the population's parameters
// included, since the errors come out too small without them (Philipp et al. 2018).
func (r *run) addCovariances(result *Result) error {
	result.ItemsStandAlone = r.itemSize > mostInverted
	if result.ItemsStandAlone {
		scores, err := r.scores(0)
		if err != nil {
			return err
		}
		information := engine.NewBlocks(r.spans, nil)
		if err := scores.CrossProduct(r.job, r.logP, nil, information); err != nil {
			return err
		}
		return r.invertAlone(result, information.Diagonal)
	}

	// Free proportions enter by class, with the groups pooled, and any other population by its parameters.
	var classParameters []uint32
	populationSize := r.form.Size()
	size := r.itemSize + populationSize
	if _, free := r.form.(profiles.Saturated); free {
		populationSize = 0
		classParameters, size = r.classParameters()
	}
	scores, err := r.scores(populationSize)
	if err != nil {
		return err
	}
	information := engine.NewDense(size)
	if err := scores.CrossProduct(r.job, r.logP, classParameters, information); err != nil {
		return err
	}
	for item, span := range r.spans {
		information.AddBlock(span, r.priorInformation(item, span.Of(r.X)))
	}
	r.addPopulationPrior(information.Symmetric, classParameters)
	information.Invert()
	for item, span := range r.spans {
		result.Items[item].Covariance = r.scaled(item, information.Block(span))
	}
	return nil
}

// addPopulationPrior adds the information in the population's prior, whose correlations it leaves out.
func (r *run) addPopulationPrior(information engine.Symmetric, classParameters []uint32) {
	switch form := r.form.(type) {
	case profiles.HigherOrder:
		for i, precision := range form.PriorPrecisions() {
			*information.At(r.itemSize+i, r.itemSize+i) += precision
		}
	case profiles.Saturated:
		// The information on a class's log-proportion is its imaginary persons.
		for _, centre := range form.Centres {
			for _, profile := range r.lattice.Profiles {
				i := int(classParameters[r.lattice.ClassOf[profile]])
				*information.At(i, i) += form.PriorPersons * centre[profile]
			}
		}
	}
}

// invertAlone inverts each item's own information, to which it adds the prior's.
func (all *items) invertAlone(result *Result, information []engine.Symmetric) error {
	return all.each(func(item int, _ *shape) {
		own := information[item]
		floats.Add(own.Values, all.priorInformation(item, result.Items[item].X).Values)
		own.Invert()
		result.Items[item].Covariance = all.scaled(item, own)
	})
}

// priorInformation returns what an item's prior says of its parameters. Where a learnt prior has
// several cells it centres each on the others, whose errors it then shares. Counting it at half allows for that.
func (all *items) priorInformation(item int, x []float64) engine.Symmetric {
	cells := &all.cells[item]
	information := cells.PriorInformation(all.shapeOf[item], x)
	if len(cells.Learnt.Right) > 2 {
		floats.Scale(0.5, information.Values)
	}
	return information
}

// scaled widens a covariance by the design effect of sampling weights.
func (all *items) scaled(item int, covariance engine.Symmetric) *engine.Symmetric {
	floats.Scale(all.Data.Tallies[item].DesignEffect, covariance.Values)
	return &covariance
}

// classParameters numbers the classes' parameters after the items', and returns the number of both.
func (r *run) classParameters() (parameters []uint32, size int) {
	persons := make([]float64, r.Points())
	for group := range r.Data.GroupCount() {
		floats.Add(persons, r.counts.Row(group))
	}
	var common []int
	for class, n := range persons {
		if n >= 1 {
			common = append(common, class)
		}
	}
	slices.SortStableFunc(common, func(a, b int) int { return cmp.Compare(persons[b], persons[a]) })
	common = common[:min(len(common), mostClasses)]
	rest := r.itemSize + len(common)
	parameters = slices.Repeat([]uint32{uint32(rest)}, len(persons))
	for rank, class := range common {
		parameters[class] = uint32(r.itemSize + rank)
	}
	return parameters, rest + 1
}

// scores tabulates the derivatives of the log-probabilities, for the items and for so many parameters of the
// population.
func (r *run) scores(populationSize int) (*engine.Scores, error) {
	population := engine.Span{From: r.itemSize, To: r.itemSize + populationSize}
	groups := r.Data.GroupCount()
	scores, err := r.layout.NewScores(r.job, r.Points(), slices.Repeat([]engine.Span{population}, groups), r.spans)
	if err != nil {
		return nil, err
	}
	// Central differences serve every form. The step is inside the margin that prevalences keep.
	const step = rule.Margin / 2
	err = r.job.Each(populationSize, func(_, k int) {
		logShares := func(shift float64) engine.Table {
			x := slices.Clone(r.population(r.X))
			x[k] += shift
			shares := engine.NewTable(groups, r.Points())
			r.form.Weigh(x, shares)
			shares.Log()
			return shares
		}
		above := logShares(step)
		below := logShares(-step)
		for group := range groups {
			for class, higher := range above.Row(group) {
				scores.OfGroup(group, k)[class] = float32((higher - below.Row(group)[class]) / (2 * step))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return scores, r.each(func(item int, s *shape) {
		gradients := r.gradients(item, r.X)
		for k := range s.Size() {
			wrong := scores.OfItem(item, 0, k)
			right := scores.OfItem(item, 1, k)
			for class, cell := range r.cellOf[s.index] {
				if g := gradients.Row(int(cell))[k]; g != 0 {
					p := r.p[item][cell]
					wrong[class] = float32(-g / (1 - p))
					right[class] = float32(g / p)
				}
			}
		}
	})
}

// gradients returns a row for each cell, with its probability's derivatives. A probability at its bound counts as
// fixed.
func (all *items) gradients(item int, x []float64) engine.Table {
	s := all.shapeOf[item]
	gradients := engine.NewTable(s.Cells(), s.Size())
	for cell, p := range all.p[item] {
		if !rule.AtBoundary(p) {
			s.Gradient(all.spans[item].Of(x), cell, gradients.Row(cell))
		}
	}
	return gradients
}
