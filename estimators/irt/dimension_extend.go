package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// rescaled returns the margin of origin + unit·θ, without its standard errors.
func (d Dimension) rescaled(origin, unit float64) Dimension {
	return Dimension{
		Name: d.Name, Mean: model.Number(origin) + model.Number(unit)*d.Mean, SD: model.Number(math.Abs(unit)) * d.SD,
	}
}

// keepDimensions makes a bank that was fitted with an anchor whole. The cohort gains the anchor's dimensions
// on which nobody answered, and the anchor's norm, if the bank has it, gains the new ones.
func (b *Bank) keepDimensions(anchor *Model) (err error) {
	names := slices.Clone(anchor.catalog.Dimensions)
	known := anchor.Norm.DimensionIndex()
	for _, dimension := range b.Population.Dimensions {
		if _, found := known[dimension.Name]; !found {
			names = append(names, dimension.Name)
		}
	}
	if !b.Norm.isZero() {
		b.Norm, err = b.Norm.extended(b.Population.Pooled(), names, 0)
		if err != nil {
			return err
		}
	}
	for g := range b.Population.Groups {
		group := &b.Population.Groups[g]
		group.Distribution, err = group.extended(anchor.Norm, names, response.NoResponses)
		if err != nil {
			return err
		}
	}
	b.Population.Distribution, err = b.Population.extended(anchor.Norm, names, response.NoResponses)
	return err
}

// extended returns the distribution with the named dimensions, in their order. Those that it lacks get the flags,
// and follow their regression in the donor on the dimensions that both have: v = μᵥ + B·(u − μᵤ) + e.
func (d Distribution) extended(donor Distribution, names []string, flags response.Flags) (Distribution, error) {
	own := d.DimensionIndex()
	given := donor.DimensionIndex()
	result := Distribution{Correlations: slices.Clone(d.Correlations)}
	correlated := donor.correlatedNames()
	var shared, added []string
	for _, name := range names {
		if k, found := own[name]; found {
			result.Dimensions = append(result.Dimensions, d.Dimensions[k])
			if correlated[name] {
				shared = append(shared, name)
			}
			continue
		}
		lent := donor.Dimensions[given[name]].rescaled(0, 1)
		lent.Flags = flags
		result.Dimensions = append(result.Dimensions, lent)
		if correlated[name] {
			added = append(added, name)
		}
	}
	if added == nil {
		return result, nil
	}
	// The related dimensions are those that the added ones can come to correlate with.
	related := slices.Clone(shared)
	ownCorrelated := d.correlatedNames()
	for _, dimension := range d.Dimensions {
		if ownCorrelated[dimension.Name] && !slices.Contains(shared, dimension.Name) {
			related = append(related, dimension.Name)
		}
	}
	return result, result.regress(d, donor, added, shared, related)
}

// regress sets the moments of the added dimensions. Their mean moves by B times the change in the shared ones'
// mean, their covariance by B·ΔΣ·Bᵀ, and their covariance with the related ones is B·Σ.
func (d *Distribution) regress(own, donor Distribution, added, shared, related []string) error {
	within := donor.covariances(added, added)
	var across, slopes mat.Dense
	index := d.DimensionIndex()
	if shared != nil {
		if err := slopes.Solve(donor.covariances(shared, shared), donor.covariances(shared, added)); err != nil {
			return propagation.ErrCovariance
		}
		var change, product mat.Dense
		change.Sub(own.covariances(shared, shared), donor.covariances(shared, shared))
		product.Product(slopes.T(), &change, &slopes)
		within.Add(within, &product)
		across.Mul(slopes.T(), own.covariances(shared, related))
	}
	given := donor.DimensionIndex()
	for i, name := range added {
		dimension := &d.Dimensions[index[name]]
		dimension.SD = model.Number(math.Sqrt(within.At(i, i)))
		for k, other := range shared {
			moved := d.Dimensions[index[other]].Mean - donor.Dimensions[given[other]].Mean
			dimension.Mean += model.Number(slopes.At(k, i)) * moved
		}
		list := func(other string, covariance float64) {
			d.Correlations = append(d.Correlations, Correlation{
				Dimension: other, Other: name, SE: model.Unknown, Flags: dimension.Flags,
				Correlation: model.Number(covariance) / (dimension.SD * d.Dimensions[index[other]].SD),
			})
		}
		for k := 0; shared != nil && k < len(related); k++ {
			list(related[k], across.At(i, k))
		}
		for k, other := range added[:i] {
			list(other, within.At(i, k))
		}
	}
	return nil
}

// correlatedNames marks the dimensions that have a correlation other than 0.
func (d Distribution) correlatedNames() map[string]bool {
	correlated := map[string]bool{}
	for _, c := range d.Correlations {
		if c.Correlation != 0 {
			correlated[c.Dimension] = true
			correlated[c.Other] = true
		}
	}
	return correlated
}

// covariances returns those between some dimensions and some others, by their names.
func (d Distribution) covariances(rows, columns []string) *mat.Dense {
	correlations := map[[2]string]model.Number{}
	for _, c := range d.Correlations {
		correlations[[2]string{c.Dimension, c.Other}] = c.Correlation
		correlations[[2]string{c.Other, c.Dimension}] = c.Correlation
	}
	index := d.DimensionIndex()
	m := mat.NewDense(len(rows), len(columns), nil)
	m.Apply(func(i, j int, _ float64) float64 {
		correlation := correlations[[2]string{rows[i], columns[j]}]
		if rows[i] == columns[j] {
			correlation = 1
		}
		return float64(correlation * d.Dimensions[index[rows[i]]].SD * d.Dimensions[index[columns[j]]].SD)
	}, m)
	return m
}
