package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// angle is the arcsine transformation φ = arcsin √p. On this scale a binomial log-likelihood
// is close to a parabola even for a few answers, and n answers have the information 4n.
func angle(p float64) float64 { return math.Asin(math.Sqrt(p)) }

// chance is the inverse of angle.
func chance(phi float64) float64 { return math.Sin(phi) * math.Sin(phi) }

// quadratic is a log-likelihood c + bᵀφ − φᵀHφ/2 in the angles of an item's cells.
type quadratic struct {
	c float64
	b []float64
	h engine.Symmetric // in both triangles
}

func (f *quadratic) row(i int) []float64 { return f.h.Values[i*f.h.N:][:f.h.N] }

// approximate expands the log-likelihood about its peak, which Newton's method finds.
func (s *sample) approximate(cells engine.Table, typical []float64) *quadratic {
	const (
		// A pull of so many answers towards the typical angles keeps the point of
		// expansion, for a cell with few takers, where the prior has its mass.
		pull = 4
		// The expansion's error is about its cubic term, information times distance³.
		allowedError = 0.1
		mostSteps    = 8
		// At 0 and π/2 the slope of p in φ vanishes, and the expansion with it.
		edge = 0.05
	)
	f := &quadratic{b: make([]float64, len(typical))}
	right, total := s.count(cells)
	phi := make([]float64, len(typical))
	for i, centre := range typical {
		phi[i] = angle((right[i] + pull*chance(centre)) / (total[i] + pull))
	}
	next := make([]float64, len(typical))
	system := engine.NewSymmetric(len(typical))
	for range mostSteps {
		s.expandAt(f, cells, phi)
		copy(system.Values, f.h.Values)
		for i := range next {
			next[i] = f.b[i] + 4*pull*typical[i]
			*system.At(i, i) += 4 * pull
		}
		system.Solve(next)
		cubic := 0.0
		for i, to := range next {
			to = min(max(to, edge), math.Pi/2-edge)
			step := math.Abs(to - phi[i])
			cubic += f.row(i)[i] * step * step * step
			phi[i] = to
		}
		if cubic < allowedError {
			break
		}
	}
	return f
}

// expandAt sets f to the expansion at phi. Its curvature is the mean of the
// observed information on p, 1/L², and the expected, 1/(L(1 − L)), carried over to φ.
// That is never negative, and is the exact second derivative where the takers' cells are certain.
func (s *sample) expandAt(f *quadratic, cells engine.Table, phi []float64) {
	p := make([]float64, len(phi))
	slope := make([]float64, len(phi)) // dp/dφ
	for i := range phi {
		sin, cos := math.Sincos(phi[i])
		p[i] = sin * sin
		slope[i] = 2 * sin * cos
	}
	s.predict(cells, p)
	for i, l := range s.likelihood {
		informations := s.weights[i] / (l * l * (1 - l))
		s.first[i] = informations * l * (1 - l)
		s.second[i] = informations / 2
	}
	floats.Scale(-1, s.first[:s.wrong])
	dots(f.b, cells, s.first)
	s.gram(&f.h, cells, s.second)
	f.c = s.logLikelihood()
	// Carry the derivatives over to φ, and move the origin from phi to 0.
	for i := range phi {
		floats.Mul(f.row(i), slope)
		floats.Scale(slope[i], f.row(i))
		gradient := f.b[i] * slope[i]
		hPhi := floats.Dot(f.row(i), phi)
		f.b[i] = gradient + hPhi
		f.c -= phi[i] * (gradient + hPhi/2)
	}
}

// convolve averages the likelihood over independent normal errors in the angles.
// With A = I + sd²·H, that turns H into (I − A⁻¹)/sd² and b into A⁻¹b, and adds
// (sd²·bᵀA⁻¹b − log|A|)/2 to c.
func (f *quadratic) convolve(sd float64) {
	variance := sd * sd
	b := slices.Clone(f.b)
	floats.Scale(variance, f.h.Values)
	for i := range b {
		f.row(i)[i]++
	}
	// A has no eigenvalue under 1, so Cholesky's factorisation cannot fail.
	factor, _ := lapack64.Potrf(blas64.Symmetric{N: f.h.N, Stride: f.h.N, Data: f.h.Values, Uplo: blas.Upper})
	logDeterminant := 0.0
	for i := range b {
		logDeterminant += 2 * math.Log(f.row(i)[i])
	}
	lapack64.Potri(factor)
	for i := range b {
		for j := range i {
			f.row(i)[j] = f.row(j)[i]
		}
		f.b[i] = floats.Dot(f.row(i), b)
		f.row(i)[i]--
	}
	floats.Scale(-1/variance, f.h.Values)
	f.c += (variance*floats.Dot(b, f.b) - logDeterminant) / 2
}
