package irt

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
)

// Shape is the kind of a [Distribution].
type Shape string

// The kinds of distribution.
const (
	NormalShape      Shape = "normal"
	HistogramShape   Shape = "histogram"
	MultinormalShape Shape = "multinormal"
)

// Distribution is the abilities of one group. Kind follows from the other fields, and may be left out.
type Distribution struct {
	Kind Shape `json:"kind"`
	// Mean and SD are a normal distribution's parameters and a histogram's moments. A multinormal one has neither.
	Mean model.Number `json:"mean"`
	SD   model.Number `json:"sd"`
	// A histogram has Weights on equally spaced Nodes.
	Nodes   []float64 `json:"nodes,omitempty"`
	Weights []float64 `json:"weights,omitempty"`
	// A multinormal distribution has Dimensions. A pair that Correlations does not list is uncorrelated.
	Dimensions   []Dimension   `json:"dimensions,omitempty"`
	Correlations []Correlation `json:"correlations,omitempty"`
}

func (d Distribution) isZero() bool {
	return d.Kind == "" && d.Mean == 0 && d.SD == 0 && d.shape() == NormalShape
}

func (d Distribution) shape() Shape {
	switch {
	case d.Dimensions != nil || d.Correlations != nil:
		return MultinormalShape
	case d.Nodes != nil || d.Weights != nil:
		return HistogramShape
	}
	return NormalShape
}

// equals allows for rounding.
func (d Distribution) equals(other Distribution) bool {
	sameFloat := func(x, y float64) bool { return near(model.Number(x), model.Number(y)) }
	sameMargin := func(x, y Dimension) bool { return near(x.Mean, y.Mean) && near(x.SD, y.SD) }
	sameCorrelation := func(x, y Correlation) bool { return near(x.Correlation, y.Correlation) }
	return (d.Dimensions != nil || near(d.Mean, other.Mean) && near(d.SD, other.SD)) &&
		slices.EqualFunc(d.Nodes, other.Nodes, sameFloat) && slices.EqualFunc(d.Weights, other.Weights, sameFloat) &&
		slices.EqualFunc(d.Dimensions, other.Dimensions, sameMargin) &&
		slices.EqualFunc(d.Correlations, other.Correlations, sameCorrelation)
}

// unstated is true of the population in a table copied from a fit that two moments cannot describe.
func (d Distribution) unstated() bool {
	return d.shape() == NormalShape && !d.Mean.Known() && !d.SD.Known()
}

// complete checks the distribution and sets its Kind.
func (d *Distribution) complete() error {
	if d.Kind != "" && d.Kind != d.shape() {
		return fmt.Errorf("the population's kind is %q, but its members are those of the kind %q", d.Kind, d.shape())
	}
	d.Kind = d.shape()
	switch {
	case d.unstated():
		return nil
	case d.Kind == MultinormalShape:
		d.Mean = model.Unknown
		d.SD = model.Unknown
		return d.checkDimensions()
	case d.Kind == HistogramShape:
		return cmp.Or(d.checkMoments(), d.checkHistogram())
	}
	return d.checkMoments()
}

func (d Distribution) checkMoments() error {
	if !validMoments(d.Mean, d.SD) {
		return fmt.Errorf("the population has mean %v and SD %v; pop_mean must be a number and pop_sd above 0",
			d.Mean, d.SD)
	}
	return nil
}

// validMoments asks for an SD that is not lost in the rounding of the mean.
func validMoments(mean, sd model.Number) bool {
	return !outOfRange(mean) && !outOfRange(sd) && float64(sd) > 1e-9*max(1e-3, math.Abs(float64(mean)))
}

func (d Distribution) checkHistogram() error {
	const rounding = 1e-6
	weighted := len(d.Nodes) >= 2 && len(d.Nodes) == len(d.Weights)
	if !weighted || floats.Min(d.Weights) < 0 || math.Abs(floats.Sum(d.Weights)-1) > rounding {
		return errors.New("the population's histogram needs a weight for each node, and they must sum to 1")
	}
	spacing := d.spacing()
	for q, node := range d.Nodes {
		displacement := node - d.Nodes[0] - float64(q)*spacing
		if outOfRange(model.Number(node)) || !(math.Abs(displacement) < rounding*spacing) {
			return errors.New("the nodes of the population's histogram must rise in equal steps")
		}
	}
	return nil
}

func (d Distribution) moments() (mean, sd float64) { return float64(d.Mean), float64(d.SD) }

func (d Distribution) spacing() float64 {
	return (d.Nodes[len(d.Nodes)-1] - d.Nodes[0]) / float64(len(d.Nodes)-1)
}

// weigh sets each node's share. Between its own nodes, a histogram is interpolated.
func (d Distribution) weigh(nodes, dst []float64) { d.prior().Shares(nodes, dst) }

// rescale returns the distribution of origin + unit·θ.
func (d Distribution) rescale(origin, unit float64) Distribution {
	mean, sd := d.moments()
	d.Mean = model.Number(origin + unit*mean)
	d.SD = model.Number(unit * sd)
	d.Nodes = slices.Clone(d.Nodes)
	for q, node := range d.Nodes {
		d.Nodes[q] = origin + unit*node
	}
	return d
}
