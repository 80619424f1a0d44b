package parameter

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Sparse is a vector with an element for some rows of the table. A row may occur more than once.
type Sparse struct {
	Rows   []int32
	Values []float64
}

func (s *Sparse) add(row int32, value float64) {
	s.Rows = append(s.Rows, row)
	s.Values = append(s.Values, value)
}

// direction is a way in which a pool can move: how far that takes each member's prior, and the precision of the
// hyperprior on it.
type direction struct {
	design    func(m *Member) float64
	precision float64
}

// Slack returns vectors v such that the priors' information less Σ v·vᵀ allows for a pool being an estimate that
// moves with the scale. Without that, many priors would claim to know where the scale is.
//
// With P the priors' precisions, the information is P − P·U·(UᵀPU + H)⁻¹·UᵀP, where the columns of U are the
// pool's directions and H is what else is known of them: from the hyperprior, and from members that have no prior.
func (t *Table) Slack(p *Pool, x []float64) (vectors []Sparse) {
	// A direction is left out if the earlier ones span all but this share of it.
	const leastNovelty = 1e-3
	directions := t.directions(p, x)
	// The columns of √P·U, with further rows for H, are made orthonormal.
	var basis [][]float64
	for k, d := range directions {
		column := make([]float64, len(p.Members)+len(directions))
		column[len(p.Members)+k] = math.Sqrt(d.precision)
		for i := range p.Members {
			m := &p.Members[i]
			precision := t.Parameters[m.Row].Prior.Precision
			if precision == 0 {
				precision = p.marginalPrecision(m)
			}
			column[i] = d.design(m) * math.Sqrt(precision)
		}
		length := floats.Norm(column, 2)
		for _, earlier := range basis {
			floats.AddScaled(column, -floats.Dot(column, earlier), earlier)
		}
		if rest := floats.Norm(column, 2); rest > leastNovelty*length {
			floats.Scale(1/rest, column)
			basis = append(basis, column)
			vectors = append(vectors, t.inRows(p, x, column))
		}
	}
	return vectors
}

// directions lists a pool's mean and trends, and then a shift and a stretch of the scale.
func (t *Table) directions(p *Pool, x []float64) []direction {
	directions := []direction{{func(m *Member) float64 { return m.Weight }, 1 / (p.CentreSD * p.CentreSD)}}
	for k := range p.Trends {
		covariate := func(m *Member) float64 { return float64(m.Covariates[k]) }
		directions = append(directions, direction{covariate, trendPrecision})
	}
	switch p.Follows {
	case InProportion:
		stretch := func(m *Member) float64 { return float64(m.Sign) * x[m.Row] }
		return append(directions, direction{design: stretch})
	case AsIntercepts:
		shift := func(m *Member) float64 { return x[m.Slope] }
		stretch := func(m *Member) float64 { return x[m.Slope] * t.Parameters[m.Row].Prior.At }
		return append(directions, direction{design: shift}, direction{design: stretch})
	}
	return directions
}

// inRows returns √P times a column, as a change in the table's rows.
func (t *Table) inRows(p *Pool, x, column []float64) (v Sparse) {
	for i := range p.Members {
		m := &p.Members[i]
		prior := t.Parameters[m.Row].Prior
		value := column[i] * float64(m.Sign) * math.Sqrt(prior.Precision)
		if prior.Family == LogNormal {
			value /= x[m.Row]
		}
		if prior.At != 0 {
			v.add(m.Slope, value*prior.At)
		}
		v.add(m.Row, value)
	}
	return v
}
