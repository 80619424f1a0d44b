package irt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
)

// chooseScales gives an anchored dimension the zero and the unit of the anchor's norm, so that bounds and
// tolerances suit any reporting scale. Where slopes are fixed, they set the unit.
func (p *dimensionPlan) chooseScales() error {
	n := len(p.names)
	p.origins = make([]float64, n)
	p.units = slices.Repeat([]float64{1}, n)
	p.commonSlope = make([]bool, n)
	unitSlope := make([]bool, n)
	anchorSlopes := make([][]float64, n)
	for item := range p.spec.Items {
		spec := &p.spec.Items[item]
		for _, place := range p.spec.Measures[item] {
			switch {
			case spec.Tally.N == 0:
			case spec.Anchor:
				anchor := p.anchors[item]
				slope := anchor.slopeOn(p.name(place)) * anchor.Scale / p.Scale
				anchorSlopes[place] = append(anchorSlopes[place], slope)
			case spec.Model.Slope == itemmodel.Shared:
				p.commonSlope[place] = true
			case spec.Model.Slope == itemmodel.Fixed:
				unitSlope[place] = true
			}
		}
		if spec.Model.Slope == itemmodel.Shared {
			spec.Model = itemmodel.Rasch
		}
	}
	var index map[string]int
	if p.Anchor != nil {
		index = p.Anchor.Norm.DimensionIndex()
	}
	for place, slopes := range anchorSlopes {
		if p.commonSlope[place] && unitSlope[place] {
			return fmt.Errorf("the dimension %q has 1pl items, whose slope is estimated, beside items that fix "+
				"theirs at 1; use rasch in place of 1pl", p.name(place))
		}
		if slopes == nil {
			continue
		}
		norm := p.Anchor.Norm.Dimensions[index[p.name(place)]]
		p.origins[place] = float64(norm.Mean)
		switch {
		case p.commonSlope[place]:
			p.units[place] = float64(len(slopes)) / floats.Sum(slopes)
			p.commonSlope[place] = false
		case !unitSlope[place]:
			p.units[place] = float64(norm.SD)
		}
	}
	return nil
}

// slopeOn returns an item's slope on a dimension, which is 0 if it does not measure it.
func (it *Item) slopeOn(dimension string) float64 {
	for _, loading := range it.Loadings {
		if loading.Dimension == dimension {
			return float64(loading.A)
		}
	}
	return 0
}

// giveValues puts the anchors and the starting values on the scale of the fit.
func (p *dimensionPlan) giveValues() error {
	starts, err := locateItems(p.Start, p.data)
	if err != nil {
		return fmt.Errorf("start=: %w", err)
	}
	for item := range p.spec.Items {
		spec := &p.spec.Items[item]
		spec.Given = nil
		if anchor := p.anchors[item]; anchor != nil {
			curve, weights := p.alongAxis(item, anchor)
			spec.Given = curve.Parameters
			p.spec.Weights[item] = weights
		} else if starts[item] != nil {
			curve, weights := p.alongAxis(item, starts[item])
			spec.Given = startingValues(*spec, curve)
			p.spec.Weights[item] = weights
		}
	}
	if p.Anchor != nil {
		p.spec.Population = p.startingPopulation(p.Anchor.Norm)
		p.spec.Drift = p.driftRule(p.anchorErrors())
	} else if p.Start != nil && p.Start.Multidimensional() {
		p.spec.Population = p.startingPopulation(p.Start.Population.Distribution)
	}
	return nil
}

// alongAxis returns a bank's item as a curve along weights of length 1 on the dimensions that it has in this fit.
// An item that has no slope on any of them keeps its curve, with equal weights.
func (p *dimensionPlan) alongAxis(item int, it *Item) (itemmodel.Curve, []float64) {
	places := p.spec.Measures[item]
	weights := make([]float64, len(places))
	centre := 0.0
	for k, place := range places {
		if it.A != 0 {
			share := it.slopeOn(p.name(place)) / float64(it.A)
			weights[k] = share * p.units[place]
			centre += share * p.origins[place]
		}
	}
	curve := it.itemCurve()
	length := floats.Norm(weights, 2)
	if length == 0 {
		return curve, slices.Repeat([]float64{1 / math.Sqrt(float64(len(places)))}, len(places))
	}
	if len(weights) == 1 {
		length = weights[0]
	}
	floats.Scale(1/length, weights)
	curve.Substitute(centre, length)
	return curve, weights
}

// anchorErrors is anchorVariances with the unit of each anchor's first dimension.
func (p *dimensionPlan) anchorErrors() []float64 {
	variances := make([]float64, len(p.anchors))
	one := *p.fitPlan
	for item := range variances {
		one.anchors = p.anchors[item : item+1]
		one.unit = p.units[p.spec.Measures[item][0]]
		variances[item] = one.anchorVariances()[0]
	}
	return variances
}

// startingPopulation returns a distribution on the scale of the fit. A dimension that it lacks is standard normal.
func (p *dimensionPlan) startingPopulation(from Distribution) *propagation.Normal {
	index := from.DimensionIndex()
	kept := map[string]int{}
	var own Distribution
	for d, name := range p.names {
		dimension := Dimension{Name: name, SD: 1}
		if k, found := index[name]; found {
			dimension = from.Dimensions[k]
		}
		place := p.spec.Order.Place[d]
		kept[name] = place
		own.Dimensions = append(own.Dimensions, dimension.rescaled(-p.origins[place]/p.units[place], 1/p.units[place]))
	}
	for _, c := range from.Correlations {
		first, hasFirst := kept[c.Dimension]
		second, hasSecond := kept[c.Other]
		if hasFirst && hasSecond && p.spec.Covaries(first, second) {
			own.Correlations = append(own.Correlations, c)
		}
	}
	return new(own.normal(p.spec.Order))
}

// spread returns a bank of one dimension as one whose items each measure the dimension that they are listed with.
// So scales that were calibrated one by one can be anchors together.
func (d *Dimensions) spread(bank *Model) (*Model, error) {
	if d.Exploratory > 0 {
		return nil,
			errors.New("it has one dimension; give dimensions= a table that says which one each anchor measures")
	}
	margin := Dimension{Mean: zeroIfUnknown(bank.Norm.Mean), SD: 1}
	if bank.Norm.SD.Known() {
		margin.SD = bank.Norm.SD
	}
	spread := Bank{Raters: bank.Raters, Population: Population{Assumed: true}}
	listed := d.lookUp()
	used := map[string]bool{}
	for _, it := range bank.Items {
		names := listed(it.ID)
		switch {
		case !it.HasParameters():
			continue
		case len(names) != 1:
			return nil, fmt.Errorf("item %s has one slope there and %d dimensions in dimensions=; give it one, or "+
				"leave it out of the anchor", it.ID, len(names))
		case !used[names[0]]:
			used[names[0]] = true
			margin.Name = names[0]
			spread.Population.Dimensions = append(spread.Population.Dimensions, margin)
		}
		it.Loadings = []Loading{{Dimension: names[0], A: it.A, SEA: it.SEA}}
		spread.Items = append(spread.Items, it)
	}
	m, err := FromBank(spread)
	if err == nil {
		m.Model = bank.Model
	}
	return m, err
}
