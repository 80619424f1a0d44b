package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// angle is φ = arcsin √p. On this scale a binomial log-likelihood is close to
// a parabola even for a few answers, and n answers have the information 4n.
func angle(p float64) float64 { return math.Asin(math.Sqrt(p)) }

// quadratic is a log-likelihood c + bᵀφ − φᵀHφ/2 in the angles of an item's cells.
type quadratic struct {
	c float64
	b []float64
	h engine.Symmetric // in both triangles
}

func (f *quadratic) row(i int) []float64 { return f.h.Values[i*f.h.N:][:f.h.N] }

// approximate expands the log-likelihood about its peak, found by Newton's
// method. A pull towards the typical angles keeps that point, for a cell with
// few takers, where the prior has its mass.
func (s *sample) approximate(cells engine.Table, typical []float64) *quadratic {
	const pullInAnswers, mostSteps, nearEnough, edge = 4, 8, 0.1, 0.05
	d := len(typical)
	f, phi, next := &quadratic{b: make([]float64, d)}, make([]float64, d), make([]float64, d)
	right, total := phi, next
	copy(s.first, s.weights)
	clear(s.first[:s.wrong])
	dots(right, cells, s.first)
	dots(total, cells, s.weights)
	for i, centre := range typical {
		sin := math.Sin(centre)
		phi[i] = angle((right[i] + pullInAnswers*sin*sin) / (total[i] + pullInAnswers))
	}
	var system engine.Symmetric
	for range mostSteps {
		s.expandAt(f, cells, phi)
		system.N, system.Values = d, append(system.Values[:0], f.h.Values...)
		for i := range next {
			next[i] = f.b[i] + 4*pullInAnswers*typical[i]
			*system.At(i, i) += 4 * pullInAnswers
		}
		system.Solve(next)
		// The expansion's error is about the cubic term, information times distance³.
		cubic := 0.0
		for i, to := range next {
			to = min(max(to, edge), math.Pi/2-edge)
			step := math.Abs(to - phi[i])
			cubic, phi[i] = cubic+f.row(i)[i]*step*step*step, to
		}
		if cubic < nearEnough {
			break
		}
	}
	return f
}

// expandAt sets f to the expansion at phi. Its curvature is the mean of the
// observed and the expected information on p, carried over to φ: never negative,
// and the exact second derivative where the takers' cells are certain.
func (s *sample) expandAt(f *quadratic, cells engine.Table, phi []float64) {
	p, slope := slices.Clone(phi), slices.Clone(phi)
	for i := range phi {
		sin, cos := math.Sincos(phi[i])
		p[i], slope[i] = sin*sin, 2*sin*cos
	}
	s.predict(cells, p)
	for i, l := range s.likelihood {
		both := s.weights[i] / (l * l * (1 - l))
		s.first[i], s.second[i] = both*l*(1-l), both/2
	}
	floats.Scale(-1, s.first[:s.wrong])
	dots(f.b, cells, s.first)
	s.gram(&f.h, cells, s.second)
	f.c = s.logLikelihood()
	for i := range phi {
		floats.Mul(f.row(i), slope)
		floats.Scale(slope[i], f.row(i))
		gradient, pull := f.b[i]*slope[i], floats.Dot(f.row(i), phi)
		f.b[i], f.c = gradient+pull, f.c-phi[i]*(gradient+pull/2)
	}
}

// blur averages the likelihood over independent normal errors in the angles.
// With A = I + sd²·H, that turns H into (I − A⁻¹)/sd² and b into A⁻¹b, and adds
// (sd²·bᵀA⁻¹b − log|A|)/2 to c.
func (f *quadratic) blur(sd float64) {
	variance, b := sd*sd, slices.Clone(f.b)
	floats.Scale(variance, f.h.Values)
	for i := range b {
		f.row(i)[i]++
	}
	logDeterminant := f.invert()
	for i := range b {
		f.b[i] = floats.Dot(f.row(i), b)
		f.row(i)[i]--
	}
	floats.Scale(-1/variance, f.h.Values)
	f.c += (variance*floats.Dot(b, f.b) - logDeterminant) / 2
}

// invert replaces a positive definite H by its inverse, by Gauss–Jordan elimination.
func (f *quadratic) invert() (logDeterminant float64) {
	for k := range f.h.N {
		own := f.row(k)
		pivot := own[k]
		own[k], logDeterminant = 1, logDeterminant+math.Log(pivot)
		floats.Scale(1/pivot, own)
		for i := range f.h.N {
			if other := f.row(i); i != k {
				factor := other[k]
				other[k] = 0
				floats.AddScaled(other, -factor, own)
			}
		}
	}
	return logDeterminant
}
