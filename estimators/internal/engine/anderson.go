package engine

import "gonum.org/v1/gonum/floats"

const (
	// andersonMemory is the number of past steps that an extrapolation rests on.
	// EM has a few slow directions, and older steps describe them no better.
	andersonMemory = 10
	// This share added to the diagonal of ΔFᵀΔF keeps nearly parallel columns from magnifying rounding errors.
	andersonRidge = 1e-6
)

// anderson accelerates a fixed-point iteration x ← g(x) (Anderson 1965; Walker
// & Ni 2011). With f = g − x, and the latest differences of f and g as the
// columns of ΔF and ΔG, the next point is g − ΔG·γ, where γ minimises ‖f − ΔF·γ‖.
type anderson struct {
	f, g   []float64
	dF, dG [][]float64
	gram   [andersonMemory][andersonMemory]float64 // ΔFᵀΔF
	steps  int                                     // since the history was last forgotten
}

func newAnderson(n int) *anderson {
	return &anderson{f: make([]float64, n), g: make([]float64, n)}
}

func (a *anderson) forget() { a.steps = 0 }

// restart forgets all but the last step.
func (a *anderson) restart() { a.steps = min(a.steps, 1) }

// extrapolate records that x led to g and moves x on. It reports whether x now differs from g.
// The part of f that the history does not explain is lengthened, in the last parameters, by the stretches.
func (a *anderson) extrapolate(x, g, stretches []float64) bool {
	columns := min(a.steps, andersonMemory)
	a.record(x, g, columns)
	copy(x, g)
	if columns == 0 {
		return false
	}
	normal := NewSymmetric(columns)
	gamma := make([]float64, columns)
	for i := range columns {
		for j := range i {
			*normal.At(i, j) = a.gram[i][j]
		}
		*normal.At(i, i) = max(a.gram[i][i]*(1+andersonRidge), leastProbability)
		gamma[i] = floats.Dot(a.dF[i], a.f)
	}
	if !normal.Solve(gamma) {
		a.restart()
		return false
	}
	for i := range columns {
		floats.AddScaled(x, -gamma[i], a.dG[i])
	}
	for i, stretch := range stretches {
		k := len(x) - len(stretches) + i
		unexplained := a.f[k]
		for column, coefficient := range gamma {
			unexplained -= coefficient * a.dF[column][k]
		}
		x[k] += (stretch - 1) * unexplained
	}
	// A saddle is a fixed point too. EM leaves one slowly, so a step that goes
	// against EM's is heading for it, and the opposite step leaves it quickly.
	if floats.Dot(x, a.f)-floats.Dot(g, a.f) < -floats.Dot(a.f, a.f) {
		for i := range x {
			x[i] = 2*g[i] - x[i]
		}
	}
	return true
}

func (a *anderson) record(x, g []float64, columns int) {
	if columns > len(a.dF) {
		a.dF = append(a.dF, make([]float64, len(x)))
		a.dG = append(a.dG, make([]float64, len(x)))
	}
	if columns > 0 {
		newest := (a.steps - 1) % andersonMemory
		for i := range x {
			a.dF[newest][i] = g[i] - x[i] - a.f[i]
			a.dG[newest][i] = g[i] - a.g[i]
		}
		for i := range columns {
			a.gram[i][newest] = floats.Dot(a.dF[i], a.dF[newest])
			a.gram[newest][i] = a.gram[i][newest]
		}
	}
	floats.SubTo(a.f, g, x)
	copy(a.g, g)
	a.steps++
}
