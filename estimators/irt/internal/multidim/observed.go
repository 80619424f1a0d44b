package multidim

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
)

// observedInformation is the negated derivative of the log-likelihood's gradient, by forward differences.
func (f *Fit) observedInformation(x []float64, u *unknowns) (engine.Symmetric, error) {
	// The step is small beside the gap between two graded steps or a bound, and large beside what the sites leave.
	const h = 1e-6
	accuracy := propagation.Accuracy{Absolute: 1e-12, Relative: 1e-2, Corrections: f.corrections}
	information := engine.NewSymmetric(len(u.rows))
	grid := propagation.NewGrid(f.model(x), f.resolution)
	base, err := f.gradient(x, grid, propagation.Accuracy{Absolute: accuracy.Absolute, Corrections: f.corrections})
	if err != nil {
		return information, err
	}
	moved := slices.Clone(x)
	settled := f.sites.Clone()
	for p, row := range u.rows {
		f.job.Report("standard errors", p, len(u.rows))
		moved[row] += h
		f.sites.Set(settled)
		gradient, err := f.gradient(moved, grid, accuracy)
		if err != nil {
			return information, err
		}
		moved[row] = x[row]
		// An element off the diagonal is the mean of two differences.
		for q, other := range u.rows {
			*information.At(p, q) += (base[other] - gradient[other]) / (2 * h)
		}
		*information.At(p, p) += (base[row] - gradient[row]) / (2 * h)
	}
	return information, nil
}

// gradient returns that of the log-likelihood by every row of the table. By
// Fisher's identity it is the posterior mean of the complete-data gradient.
func (f *Fit) gradient(x []float64, grid *propagation.Grid, accuracy propagation.Accuracy) ([]float64, error) {
	m := f.model(x)
	tables, err := propagation.Tabulate[float64](f.job, f.layout, m, grid, f.curves(x))
	if err != nil {
		return nil, err
	}
	expected, err := tables.Expect(f.job, f.sites, accuracy)
	if err != nil {
		return nil, err
	}
	gradient := make([]float64, len(x))
	add := func(row int, value float64) { gradient[row] += value }
	evaluator := itemmodel.Evaluator{Nodes: make([]float64, grid.Points)}
	for item := range f.Table.Items {
		it := &f.Table.Items[item]
		grid.Nodes(f.axisOf[item], evaluator.Nodes)
		c := it.Curve(x, nil)
		own := make([]float64, len(it.Index))
		counts := f.layout.Item(expected.Counts, item)
		evaluator.Derivatives(c, evaluator.Probabilities(c), counts, own, engine.NewSymmetric(len(own)))
		for k, row := range it.Index {
			add(int(row), own[k])
		}
	}
	for i, a := range f.axes {
		copy(a.weights.Of(gradient), expected.Axes[i].Gradient)
	}
	for g, group := range m.Groups {
		sums := expected.Groups[g]
		f.newCoreScorer(g, group).score(*sums.Persons, sums.First, covariance.Dense(sums.Second), add)
	}
	for i, sums := range expected.Testlets {
		add(f.CovarianceRow(0, f.Order.Core+i, 0), varianceScore(*sums.Persons, *sums.Second, m.Groups[0].Testlets[i]))
	}
	return gradient, nil
}

// varianceScore is the derivative by a variance of the log-density of so many persons, whose squares sum to second.
func varianceScore(persons, second, variance float64) float64 {
	return (second - persons*variance) / (2 * variance * variance)
}

// coreScorer differentiates the log-density of one group's core, for one goroutine.
type coreScorer struct {
	*Fit
	group         int
	precision     *mat.SymDense
	left, squares mat.Dense
}

func (f *Fit) newCoreScorer(g int, group propagation.Normal) *coreScorer {
	precision, _ := covariance.Inverse(covariance.Dense(group.Core))
	return &coreScorer{Fit: f, group: g, precision: precision}
}

// score takes the sums of η and η·ηᵀ over so many persons. With P = Σ⁻¹, the
// gradient is P·Σ η for the mean, and (P·Σ η·ηᵀ·P − n·P)/2 for each element of Σ.
func (c *coreScorer) score(persons float64, first []float64, second *mat.SymDense, add func(row int, value float64)) {
	c.left.Mul(c.precision, second)
	c.squares.Mul(&c.left, c.precision)
	for d := range first {
		pull := 0.0
		for e, sum := range first {
			pull += c.precision.At(d, e) * sum
		}
		add(c.MeanRow(c.group, d), pull)
		for e := range d + 1 {
			gradient := c.squares.At(d, e) - persons*c.precision.At(d, e)
			if d == e {
				gradient /= 2
			}
			add(c.CovarianceRow(c.group, d, e), gradient)
		}
	}
}
