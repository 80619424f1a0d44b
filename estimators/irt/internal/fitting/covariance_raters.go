package fitting

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// mostBordered is the number of parameters, besides the raters', up to which a [border] is kept.
const mostBordered = 128

// border is the whole rows of the information for all parameters but the raters'. Each thin rater's severity takes
// a little from what is known of the items, in a direction of its own. Hundreds of them raise a slope's error by
// nearly a tenth, which no movement of the scale describes.
type border struct {
	engine.Border
	// bordered and raters are the positions of the two kinds of parameter.
	bordered, raters []int
	// constrained says that the severities sum to 0.
	constrained bool
}

// newBorder returns nil unless there are raters, and few other parameters.
func (in *information) newBorder(sum engine.Outer) (*border, error) {
	b := &border{constrained: in.Raters.constraints() > 0}
	b.Sum = sum
	b.Row = slices.Repeat([]int32{-1}, in.size())
	for row, i := range in.position {
		switch {
		case i < 0:
		case in.Raters.Rows.From <= row && row < in.Raters.Rows.To:
			b.raters = append(b.raters, int(i))
		default:
			b.Row[i] = int32(len(b.bordered))
			b.bordered = append(b.bordered, int(i))
		}
	}
	if b.raters == nil || b.bordered == nil || len(b.bordered) > mostBordered {
		return nil, nil
	}
	elements := float64(len(b.bordered) * in.size())
	if err := in.job.Afford(elements*float64(16+4*in.job.Threads), "standard errors (see se=off)"); err != nil {
		return nil, err
	}
	b.Rows = engine.NewTable(len(b.bordered), in.size())
	return b, nil
}

// add takes in an element of one triangle.
func (b *border) add(i, j int, value float64) {
	if row := int(b.Row[i]); row >= 0 {
		b.Rows.Row(row)[j] += value
	}
	if row := int(b.Row[j]); row >= 0 && i != j {
		b.Rows.Row(row)[i] += value
	}
}

// invert takes the matrix B that has the border, and among the raters the diagonal D alone. It returns VᵀBV and B⁻¹.
//
// With A the border's own block and C its columns for the raters, the covariance of the border is the inverse of the
// Schur complement A − C·D⁻¹·Cᵀ. A severity follows the border by −D⁻¹·Cᵀ, and has the further variance D⁻¹.
func (b *border) invert(across engine.Table, diagonal func(i int) float64) (engine.Symmetric, func(i, j int) float64) {
	projected := engine.NewSymmetric(across.Points)
	complement := engine.NewSymmetric(len(b.bordered))
	follows := engine.NewTable(len(b.Row), len(b.bordered))
	for row, i := range b.bordered {
		follows.Row(i)[row] = 1
		for other, j := range b.bordered[:row+1] {
			*complement.At(row, other) = b.Rows.Row(row)[j]
			addProjected(projected, across, i, j, b.Rows.Row(row)[j])
		}
		for _, rater := range b.raters {
			follows.Row(rater)[row] = b.Rows.Row(row)[rater]
			addProjected(projected, across, i, rater, b.Rows.Row(row)[rater])
		}
	}
	common := b.common(follows, diagonal)
	for _, rater := range b.raters {
		column := follows.Row(rater)
		floats.Sub(column, common)
		addOuter(complement, -1/diagonal(rater), column)
		floats.Scale(-1/diagonal(rater), column)
		addProjected(projected, across, rater, rater, diagonal(rater))
	}
	complement.Invert()
	return projected, func(i, j int) float64 {
		if b.Row[i] >= 0 && b.Row[j] >= 0 {
			return *complement.At(int(b.Row[i]), int(b.Row[j]))
		}
		covariance := complement.Form(follows.Row(i), follows.Row(j))
		if i == j {
			covariance += 1 / diagonal(i)
		}
		return covariance
	}
}

// common returns what is to be taken from each rater's column, so that the severities keep their sum as they follow.
func (b *border) common(columns engine.Table, diagonal func(i int) float64) []float64 {
	mean := make([]float64, len(b.bordered))
	if !b.constrained {
		return mean
	}
	total := 0.0
	for _, rater := range b.raters {
		floats.AddScaled(mean, 1/diagonal(rater), columns.Row(rater))
		total += 1 / diagonal(rater)
	}
	floats.Scale(1/total, mean)
	return mean
}
