package irt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Dimension is one margin of a multinormal [Distribution].
type Dimension struct {
	Name  string         `json:"dimension"`
	Mean  model.Number   `json:"mean"`
	SD    model.Number   `json:"sd"`
	Flags response.Flags `json:"flags"`
	// SEMean and SESD are nil for a moment that is fixed.
	SEMean *model.Number `json:"se_mean,omitempty"`
	SESD   *model.Number `json:"se_sd,omitempty"`
}

// Correlation is that of a pair of dimensions.
type Correlation struct {
	Dimension   string         `json:"dimension"`
	Other       string         `json:"other"`
	Correlation model.Number   `json:"correlation"`
	SE          model.Number   `json:"se"`
	Flags       response.Flags `json:"flags"`
}

// DimensionIndex returns the position of each dimension, by name.
func (d Distribution) DimensionIndex() map[string]int {
	index := make(map[string]int, len(d.Dimensions))
	for k, dimension := range d.Dimensions {
		index[dimension.Name] = k
	}
	return index
}

func (d Distribution) sameDimensions(other Distribution) bool {
	return slices.EqualFunc(d.Dimensions, other.Dimensions, func(x, y Dimension) bool { return x.Name == y.Name })
}

func (d Distribution) checkDimensions() error {
	if d.Nodes != nil || d.Weights != nil {
		return errors.New("a population with dimensions cannot be a histogram")
	}
	index := d.DimensionIndex()
	for k, dimension := range d.Dimensions {
		if dimension.Name == "" || index[dimension.Name] != k {
			return fmt.Errorf("dimension number %d, %q, needs a name of its own", k+1, dimension.Name)
		}
		if !validMoments(dimension.Mean, dimension.SD) {
			return fmt.Errorf("dimension %q has mean %v and SD %v; the mean must be a number and the SD above 0",
				dimension.Name, dimension.Mean, dimension.SD)
		}
	}
	listed := map[[2]string]bool{}
	for _, c := range d.Correlations {
		_, hasFirst := index[c.Dimension]
		_, hasSecond := index[c.Other]
		pair := [2]string{min(c.Dimension, c.Other), max(c.Dimension, c.Other)}
		if !hasFirst || !hasSecond || c.Dimension == c.Other || listed[pair] ||
			!(math.Abs(float64(c.Correlation)) < 1) {
			return fmt.Errorf("the correlation of %q and %q is %v; "+
				"list a pair of the population's dimensions once, with a number between -1 and 1",
				c.Dimension, c.Other, c.Correlation)
		}
		listed[pair] = true
	}
	return d.checkPositiveDefinite()
}

// checkPositiveDefinite looks only at the dimensions that have a correlation, since testlets can be thousands.
func (d Distribution) checkPositiveDefinite() error {
	place := map[string]int{}
	for _, c := range d.Correlations {
		for _, name := range []string{c.Dimension, c.Other} {
			if _, placed := place[name]; !placed && c.Correlation != 0 {
				place[name] = len(place)
			}
		}
	}
	if len(place) == 0 {
		return nil
	}
	correlations := mat.NewSymDense(len(place), nil)
	for k := range len(place) {
		correlations.SetSym(k, k, 1)
	}
	for _, c := range d.Correlations {
		if c.Correlation != 0 {
			correlations.SetSym(place[c.Dimension], place[c.Other], float64(c.Correlation))
		}
	}
	if !new(mat.Cholesky).Factorize(correlations) {
		return errors.New("no population can have these correlations: their matrix is not positive definite")
	}
	return nil
}

// pooledMultinormal returns the multinormal distribution with the moments of a mixture of groups. It lists the pairs
// that the reference group lists, so that dimensions which the model holds uncorrelated stay so.
func (p Population) pooledMultinormal(shares []float64) Distribution {
	pooled := Distribution{Dimensions: slices.Clone(p.Dimensions), Correlations: slices.Clone(p.Correlations)}
	for k := range pooled.Dimensions {
		margin := func(g int) (mean, sd model.Number) {
			return p.Groups[g].Dimensions[k].Mean, p.Groups[g].Dimensions[k].SD
		}
		mean, sd := mixtureMoments(shares, margin)
		pooled.Dimensions[k] = Dimension{Name: p.Dimensions[k].Name, Mean: mean, SD: sd, Flags: p.Dimensions[k].Flags}
	}
	index := p.DimensionIndex()
	// Cov(x, y) = Σ share·(within-group covariance + the product of the group's distances from the pooled means).
	covariances := map[[2]int]model.Number{}
	pairOf := func(c Correlation) (j, k int) {
		return min(index[c.Dimension], index[c.Other]), max(index[c.Dimension], index[c.Other])
	}
	for g, group := range p.Groups {
		for _, c := range group.Correlations {
			j, k := pairOf(c)
			x := group.Dimensions[j]
			y := group.Dimensions[k]
			between := (x.Mean - pooled.Dimensions[j].Mean) * (y.Mean - pooled.Dimensions[k].Mean)
			covariances[[2]int{j, k}] += model.Number(shares[g]) * (c.Correlation*x.SD*y.SD + between)
		}
	}
	for i := range pooled.Correlations {
		c := &pooled.Correlations[i]
		j, k := pairOf(*c)
		if c.Correlation != 0 {
			c.Correlation = covariances[[2]int{j, k}] / (pooled.Dimensions[j].SD * pooled.Dimensions[k].SD)
		}
		c.SE = model.Unknown
	}
	return pooled
}
