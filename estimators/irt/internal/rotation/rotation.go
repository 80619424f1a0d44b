// Package rotation turns the dimensions of an exploratory fit towards simple
// structure, by the gradient projection of Jennrich (2001, 2002).
package rotation

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/work"
)

// Method is a way to choose among the rotations, which all fit equally well.
type Method string

// The methods.
const (
	// Oblimin is direct quartimin (Jennrich & Sampson 1966), which lets the dimensions correlate.
	Oblimin Method = "oblimin"
	// Varimax (Kaiser 1958) keeps them uncorrelated.
	Varimax Method = "varimax"
	// None gives the principal axes: each dimension explains as much as it can of what those before it leave.
	None Method = "none"
)

// Find takes loadings A on uncorrelated dimensions θ, with a row for each item. It returns the matrix T, whose
// columns have the length 1, for which the new dimensions are Tᵀ·θ. Their loadings are A·T⁻ᵀ and their correlations
// Tᵀ·T.
func Find(job *work.Job, loadings *mat.Dense, method Method) (*mat.Dense, error) {
	best := principalAxes(loadings)
	if method == None {
		return best, nil
	}
	// A criterion can have several minima, so the search also starts from seeded rotations.
	const (
		starts = 10
		// A later minimum must be lower by more than the search leaves.
		leastAdvantage = 1e-8
	)
	s := search{job: job, loadings: loadings, oblique: method == Oblimin}
	random := rand.New(rand.NewPCG(1, 1))
	lowest := math.Inf(1)
	for attempt, start := 0, best; attempt < starts; attempt++ {
		t, value := s.descend(start)
		if value < lowest-leastAdvantage {
			best = t
			lowest = value
		}
		start = mat.DenseCopyOf(best)
		start.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, start)
		start = NearestOrthogonal(start)
	}
	return best, job.Err()
}

// Apply returns the loadings A·T⁻ᵀ.
func Apply(loadings, t mat.Matrix) *mat.Dense {
	var inverse, rotated mat.Dense
	// A nearly singular T gives large loadings, from which the search turns away.
	_ = inverse.Inverse(t)
	rotated.Mul(loadings, inverse.T())
	return &rotated
}

// principalAxes returns the right singular vectors.
func principalAxes(loadings *mat.Dense) *mat.Dense {
	var (
		svd mat.SVD
		v   mat.Dense
	)
	svd.Factorize(loadings, mat.SVDFullV)
	svd.VTo(&v)
	return &v
}

// NearestOrthogonal returns U·Vᵀ of the singular value decomposition.
func NearestOrthogonal(m *mat.Dense) *mat.Dense {
	var (
		svd           mat.SVD
		u, v, product mat.Dense
	)
	svd.Factorize(m, mat.SVDThin)
	svd.UTo(&u)
	svd.VTo(&v)
	product.Mul(&u, v.T())
	return &product
}

type search struct {
	job      *work.Job
	loadings *mat.Dense
	oblique  bool
}

// descend steps against the projected gradient, and halves each step until it gains half of what it promised.
func (s search) descend(t *mat.Dense) (*mat.Dense, float64) {
	const mostSteps, mostHalvings, flat = 2000, 30, 1e-7
	value, gradient := s.evaluate(t)
	length := 1.0
	for step := 0; step < mostSteps && s.job.Err() == nil; step++ {
		slope := mat.Norm(gradient, 2)
		if slope < flat {
			break
		}
		length *= 2
		for halvings := 0; ; halvings++ {
			if halvings == mostHalvings {
				return t, value
			}
			trial := s.move(t, gradient, length)
			trialValue, trialGradient := s.evaluate(trial)
			if value-trialValue > length*slope*slope/2 {
				t = trial
				value = trialValue
				gradient = trialGradient
				break
			}
			length /= 2
		}
	}
	return t, value
}

// move returns the allowed rotation that is nearest to T − length·gradient.
func (s search) move(t, gradient *mat.Dense, length float64) *mat.Dense {
	var moved mat.Dense
	moved.Scale(-length, gradient)
	moved.Add(&moved, t)
	if !s.oblique {
		return NearestOrthogonal(&moved)
	}
	for k := range moved.RawMatrix().Cols {
		column := moved.ColView(k).(*mat.VecDense)
		column.ScaleVec(1/mat.Norm(column, 2), column)
	}
	return &moved
}

// evaluate returns the criterion, and its gradient by T along the allowed rotations.
func (s search) evaluate(t *mat.Dense) (float64, *mat.Dense) {
	rotated := Apply(s.loadings, t)
	value, byLoadings := s.criterion(rotated)
	// With L = A·T⁻ᵀ, the gradient is G = −T⁻ᵀ·(∂f/∂L)ᵀ·L.
	var product, gradient, normal, inward mat.Dense
	product.Mul(byLoadings.T(), rotated)
	product.Scale(-1, &product)
	_ = gradient.Solve(t.T(), &product) // as in Apply
	// Tᵀ·G is the product. The part of G that would change Tᵀ·T where that is fixed is taken out.
	normal.Apply(func(j, k int, x float64) float64 {
		switch {
		case !s.oblique:
			return (x + product.At(k, j)) / 2
		case j == k:
			return x
		}
		return 0
	}, &product)
	inward.Mul(t, &normal)
	gradient.Sub(&gradient, &inward)
	return value, &gradient
}

// criterion returns f = Σ L²·M/4 over the loadings, and its gradient L·M. For quartimin M is the sum of the
// item's other squared loadings. For varimax it is the mean of the dimension's squared loadings less L².
func (s search) criterion(loadings *mat.Dense) (value float64, gradient *mat.Dense) {
	items, dimensions := loadings.Dims()
	rows := make([]float64, items)
	columns := make([]float64, dimensions)
	for i := range items {
		for k, loading := range loadings.RawRowView(i) {
			rows[i] += loading * loading
			columns[k] += loading * loading / float64(items)
		}
	}
	gradient = &mat.Dense{}
	gradient.Apply(func(i, k int, loading float64) float64 {
		m := columns[k] - loading*loading
		if s.oblique {
			m = rows[i] - loading*loading
		}
		value += loading * loading * m / 4
		return loading * m
	}, loadings)
	return value, gradient
}
