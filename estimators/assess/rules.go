package assess

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Rule says what makes an item a good one to measure a person with.
type Rule string

// The rules. The zero value is Info, or PWKL for a diagnosis model.
const (
	// Info is the Fisher information at the person's EAP. Where there is no single ability, it is Mutual.
	Info Rule = "info"
	// PWKL is the posterior-weighted Kullback–Leibler divergence from the most probable profile (Cheng 2009).
	PWKL Rule = "pwkl"
	// GDI is the posterior variance of the expected score (Kaplan, de la Torre & Barrada 2015).
	GDI Rule = "gdi"
	// Mutual is the mutual information between the answer and the person's latent variables, in nats.
	Mutual Rule = "mutual"
)

// valuer sets the value of some items to each of some persons: values has a row for each person.
// Calls that run at the same time come from different workers.
type valuer func(worker int, persons, items []int, values []float64)

// valuer returns the rule's values of items, which are among the candidates.
func (r Rule) valuer(job *work.Job, matched *model.Matched, candidates []int) (valuer, error) {
	diagnosis := matched.Model.Head().Family == model.Diagnosis
	if diagnosis && r == Info || !diagnosis && (r == PWKL || r == GDI) {
		return nil, fmt.Errorf("rule=%s does not apply to this model; a diagnosis model takes pwkl, gdi or mutual, "+
			"and any other info or mutual", r)
	}
	informer, informs := matched.Model.(model.Informer)
	_, forecasts := matched.Posterior.NewView().(model.Forecaster)
	switch {
	case forecasts:
		return byForecast(job, matched), nil
	case r == GDI:
		return byFeature(job, matched, candidates, scoreMoments, discrimination)
	case r != Mutual && diagnosis:
		return byFeature(job, matched, candidates, logProbabilities, divergence)
	case r != Mutual && informs && len(matched.Model.Catalog().Dimensions) == 1:
		return byInformation(job, matched, informer)
	}
	return byFeature(job, matched, candidates, probabilitiesAndEntropy, mutualInformation)
}

func byInformation(job *work.Job, matched *model.Matched, informer model.Informer) (valuer, error) {
	eaps, err := informer.EAPs(job, matched)
	view := matched.Posterior.NewView()
	for person := range eaps {
		if matched.N[person] == 0 {
			view.Moments(person, eaps[person:person+1], make([]float64, 1)) // the population's mean
		}
	}
	return func(_ int, persons, items []int, values []float64) {
		thetas := make([]float64, len(persons))
		for i, person := range persons {
			thetas[i] = eaps[person]
		}
		column := 0
		informer.Information(thetas, items, func(_ int, information []float64) {
			for row, value := range information {
				values[row*len(items)+column] = value
			}
			column++
		})
	}, err
}

func byForecast(job *work.Job, matched *model.Matched) valuer {
	views := work.NewPerWorker(job, func() *model.Forecaster {
		return new(matched.Posterior.NewView().(model.Forecaster))
	})
	return func(worker int, persons, items []int, values []float64) {
		view := *views.Get(worker)
		for row, person := range persons {
			for column, item := range items {
				_, values[row*len(items)+column] = view.Forecast(person, item)
			}
		}
	}
}

// criterion turns the posterior means of an item's features into its value.
// Mode is the most probable point of the item's variable.
type criterion func(means []float64, table model.Table, mode int) float64

func byFeature(job *work.Job, matched *model.Matched, candidates []int, f feature, value criterion) (valuer, error) {
	tables, err := newFeatureTables(job, matched, candidates, f)
	tables.once = len(matched.N) == 1
	views := work.NewPerWorker(job, tables.newView)
	return func(worker int, persons, items []int, values []float64) {
		view := views.Get(worker)
		// A person's marginals are kept, since the items of one variable need not come together.
		marginals := make([][]float64, matched.Posterior.Variables())
		modes := make([]int, len(marginals))
		for row, person := range persons {
			for variable := range marginals {
				marginals[variable] = marginals[variable][:0]
			}
			for column := 0; column < len(items) && job.Err() == nil; column++ {
				table := view.table(items[column])
				v := table.variable
				if len(marginals[v]) == 0 {
					marginals[v] = append(marginals[v], view.Marginal(person, v)...)
					modes[v] = floats.MaxIdx(marginals[v])
				}
				means := view.under(marginals[v], table)
				values[row*len(items)+column] = max(0, value(means, table.Table, modes[v]))
			}
		}
	}, err
}

// scoreMoments is the expected score E and its square.
var scoreMoments = feature{
	rows: func(int) int { return 2 },
	fill: func(probabilities, dst model.Table) {
		expectedScore.fill(probabilities, dst)
		floats.MulTo(dst.Row(1), dst.Row(0), dst.Row(0))
	},
}

// discrimination is GDI = mean(E²) − mean(E)².
func discrimination(means []float64, _ model.Table, _ int) float64 {
	return means[1] - means[0]*means[0]
}

// logProbabilities is ln P(k) for each score k.
var logProbabilities = feature{
	rows: scoreProbabilities.rows,
	fill: func(probabilities, dst model.Table) {
		copy(dst.Values, probabilities.Values)
		dst.Log()
	},
}

// divergence is PWKL = Σ P̂(k)·(ln P̂(k) − mean(ln P(k))), where P̂ is at the mode.
func divergence(means []float64, logP model.Table, mode int) (sum float64) {
	for score, mean := range means {
		atMode := logP.Row(score)[mode]
		sum += math.Exp(atMode) * (atMode - mean)
	}
	return sum
}

// probabilitiesAndEntropy is P(k) for each score k, and then −Σ P(k)·ln P(k).
var probabilitiesAndEntropy = feature{
	rows: func(categories int) int { return categories + 1 },
	fill: func(probabilities, dst model.Table) {
		categories := probabilities.Len()
		logP := dst.Rows(0, categories)
		logProbabilities.fill(probabilities, logP)
		entropy := dst.Row(categories)
		for score := range categories {
			for point, logarithm := range logP.Row(score) {
				entropy[point] -= probabilities.Row(score)[point] * logarithm
			}
		}
		copy(dst.Values, probabilities.Values)
	},
}

// mutualInformation is the entropy of the predicted answer, less the mean entropy that is left given the variable.
func mutualInformation(means []float64, _ model.Table, _ int) float64 {
	categories := len(means) - 1
	return stat.Entropy(means[:categories]) - means[categories]
}
