package multiregression

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/work"
)

// derivatives holds each person's, times their weight, in columns of the design.
type derivatives struct {
	// scores has a column for each element of g, and informations for each of the lower triangle of W.
	scores, informations [][]float64
	// bestPrecision bounds what any one person's answers say of each dimension of the core.
	bestPrecision []float64
	grid          *propagation.Grid
	demand        propagation.Demand
}

func (f *Fit) newDerivatives() (d derivatives) {
	for j := range f.Regressed {
		d.scores = append(d.scores, f.Design.NewColumn())
		for range j + 1 {
			d.informations = append(d.informations, f.Design.NewColumn())
		}
	}
	d.bestPrecision = make([]float64, f.Population.Core.N)
	return d
}

// differentiator is one worker's share of the derivatives.
type differentiator struct {
	loglik                 float64
	bestPrecision, scratch []float64
	// deviation is m − μ, and product is V·Σ⁻¹, with V on the scale of θ.
	deviation []float64
	product   [][]float64
}

func (f *Fit) tabulate(m propagation.Model) (*propagation.Tables[float64], error) {
	return propagation.Tabulate[float64](f.job, f.Layout, m, propagation.NewGrid(m, f.resolution), f.Curves)
}

// differentiate sets d at x, and returns the log-likelihood.
func (f *Fit) differentiate(x []float64, accuracy propagation.Accuracy, d *derivatives) (loglik float64, err error) {
	m := f.model(x)
	n := len(f.Regressed)
	tables, err := f.tabulate(m)
	if err != nil {
		return 0, err
	}
	precision, _ := covariance.Inverse(f.residual(x))
	// Each row of this takes a deviation on the scale of θ to an element of g.
	var toScore mat.Dense
	toScore.Apply(func(_, k int, value float64) float64 { return value / f.unit(k) }, precision)
	workers := work.NewPerWorker(f.job, func() *differentiator {
		core := len(d.bestPrecision)
		w := &differentiator{
			bestPrecision: make([]float64, core),
			scratch:       make([]float64, core),
			deviation:     make([]float64, n),
		}
		for range n {
			w.product = append(w.product, make([]float64, n))
		}
		return w
	})
	clear(d.bestPrecision)
	d.grid = tables.Grid()
	d.demand, err = tables.EachPerson(f.job, f.sites, accuracy, func(
		worker, person int, s *propagation.Solver[float64],
	) {
		w := workers.Get(worker)
		weight := f.weights[person]
		if weight == 0 {
			return
		}
		w.loglik += weight * s.LogLikelihood()
		s.BoundPrecision(w.bestPrecision, w.scratch)
		for l, dimension := range f.Regressed {
			w.deviation[l] = s.Mean(dimension) - m.Means[person][dimension]
			for k, other := range f.Regressed {
				w.scratch[k] = s.Covariance(dimension, other)
			}
			for k := range n {
				w.product[k][l] = floats.Dot(w.scratch[:n], toScore.RawRowView(k))
			}
		}
		for j := range n {
			row := toScore.RawRowView(j)
			d.scores[j][person] = weight * floats.Dot(row, w.deviation)
			for k := range j + 1 {
				information := precision.At(j, k) - floats.Dot(row, w.product[k])
				d.informations[covariance.Position(j, k)][person] = weight * information
			}
		}
	}, func(worker int) {
		w := workers.Get(worker)
		loglik += w.loglik
		w.loglik = 0
		for k, best := range w.bestPrecision {
			d.bestPrecision[k] = max(d.bestPrecision[k], best)
		}
	})
	return loglik, err
}

// residualScore returns a person's weighted gradient by an element of Σ.
func (f *Fit) residualScore(d *derivatives, person, j, k int) float64 {
	if f.weights[person] == 0 {
		return 0
	}
	score := d.scores[j][person]*d.scores[k][person]/f.weights[person] - d.informations[covariance.Position(j,
		k)][person]
	if j == k {
		return score / 2
	}
	return score
}

// gradient returns that of the log-posterior.
func (f *Fit) gradient(x []float64, d *derivatives) []float64 {
	gradient := make([]float64, len(x))
	for j := range f.Regressed {
		f.Design.Project(f.slopes(gradient).RawRowView(j), d.scores[j])
		for k := range j + 1 {
			sum := 0.0
			for person := range f.weights {
				sum += f.residualScore(d, person, j, k)
			}
			gradient[f.coefficients()+covariance.Position(j, k)] = sum
		}
	}
	floats.AddScaled(gradient[:f.coefficients()], -f.precision(), x[:f.coefficients()])
	return gradient
}

// meanInformation returns the mean of W over the persons.
func (f *Fit) meanInformation() *mat.SymDense {
	return covariance.New(len(f.Regressed), func(j, k int) float64 {
		return floats.Sum(f.latest.informations[covariance.Position(j, k)]) / f.persons
	})
}
