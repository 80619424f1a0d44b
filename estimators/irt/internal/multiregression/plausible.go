package multiregression

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/irt/internal/regression"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Draw shows see so many draws of every dimension from each person's posterior. Workers call it at the same time.
//
// Each round of draws first draws the regression's own parameters, which makes the imputation proper (Rubin 1987).
func (f *Fit) Draw(persons []response.ID, draws int, seed uint64, see func(person, draw int, theta []float64)) error {
	random := rand.New(rand.NewPCG(seed, 0))
	thetas := work.NewPerWorker(f.job, func() *[]float64 { return new(make([]float64, len(f.Population.Mean))) })
	accuracy := propagation.Accuracy{Absolute: 1e-3, Corrections: f.corrections, Mixtures: true}
	for draw := range draws {
		f.job.Report("drawing", draw, draws)
		tables, err := f.tabulate(f.model(f.drawParameters(random)))
		if err != nil {
			return err
		}
		_, err = tables.EachPerson(f.job, f.sites, accuracy, func(worker, person int, s *propagation.Solver[float64]) {
			theta := *thetas.Get(worker)
			s.Draw(regression.Random(seed, persons[person], draw), theta)
			see(person, draw, theta)
		}, func(int) {})
		if err != nil {
			return err
		}
	}
	return nil
}

// drawParameters draws from the sampling distribution that the estimates would have if every person had the mean
// information M⁻¹ = R⁻²: Bᵀ + R·Z·(Xᵀ·X)^−½ and Σ + R·(Z + Zᵀ)·R/√(2n), where each Z is standard normal.
func (f *Fit) drawParameters(random *rand.Rand) []float64 {
	// No contrast between the dimensions counts as having less information than this.
	const leastInformation = 0.01
	root := covariance.MapEigenvalues(f.meanInformation(), func(value float64) float64 {
		return 1 / math.Sqrt(max(value, leastInformation))
	})
	normal := func(rows, columns int) *mat.Dense {
		z := mat.NewDense(rows, columns, nil)
		z.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, z)
		return z
	}
	x := slices.Clone(f.estimate.X)
	n := len(f.Regressed)
	var (
		cholesky mat.Cholesky
		noise    mat.Dense
	)
	if cholesky.Factorize(f.gramInverse) {
		noise.Product(root, normal(n, f.terms()), cholesky.RawU())
		slopes := f.slopes(x)
		slopes.Add(slopes, &noise)
	}
	z := normal(n, n)
	sigma := covariance.Sandwich(root, covariance.New(n, func(j, k int) float64 {
		return (z.At(j, k) + z.At(k, j)) / math.Sqrt(2*f.persons)
	}))
	sigma.AddSym(sigma, f.residual(x))
	f.storeResidual(x, covariance.Confine(sigma, f.residual(x)))
	return x
}
