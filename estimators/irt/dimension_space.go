package irt

import (
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
)

// dimensionSpace is a multidimensional bank in the terms of expectation propagation.
type dimensionSpace struct {
	order propagation.Order
	// axes are the composites that the items measure. Items whose slopes are in proportion share one.
	axes []propagation.Axis
	// axisOf is each item's axis, or −1 for an item without parameters.
	axisOf []int
}

// dimensionSpace treats as testlets the dimensions that none of the distributions correlates.
func (m *Model) dimensionSpace(distributions []Distribution) (*dimensionSpace, error) {
	index := m.Population.DimensionIndex()
	uncorrelated := make([]bool, len(index))
	for d := range uncorrelated {
		uncorrelated[d] = true
	}
	for _, distribution := range distributions {
		for _, c := range distribution.Correlations {
			if c.Correlation != 0 {
				uncorrelated[index[c.Dimension]] = false
				uncorrelated[index[c.Other]] = false
			}
		}
	}
	return m.dimensionSpaceApart(uncorrelated)
}

// dimensionSpaceApart takes the dimensions that are uncorrelated with all others.
func (m *Model) dimensionSpaceApart(uncorrelated []bool) (*dimensionSpace, error) {
	order, err := propagation.NewOrder(m.catalog.Measures, uncorrelated)
	if err != nil {
		return nil, err
	}
	s := &dimensionSpace{order: order, axisOf: make([]int, len(m.Items))}
	known := map[string]int{}
	for item := range m.Items {
		s.axisOf[item] = -1
		if !m.Items[item].HasParameters() {
			continue
		}
		axis := order.Axis(m.catalog.Measures[item], m.Items[item].composite())
		key := axis.Key()
		if _, found := known[key]; !found {
			known[key] = len(s.axes)
			s.axes = append(s.axes, axis)
		}
		s.axisOf[item] = known[key]
	}
	return s, nil
}

// composite returns the weight of each of the item's dimensions in the sum that it measures.
func (it *Item) composite() []float64 {
	weights := make([]float64, len(it.Loadings))
	for k, loading := range it.Loadings {
		weights[k] = 1
		if it.A != 0 {
			weights[k] = float64(loading.A / it.A)
		}
	}
	return weights
}

// normal returns a multinormal distribution with its dimensions in the given order.
func (d Distribution) normal(order propagation.Order) propagation.Normal {
	n := propagation.Normal{Core: engine.NewSymmetric(order.Core)}
	for place, k := range order.Dimension {
		dimension := d.Dimensions[k]
		n.Mean = append(n.Mean, float64(dimension.Mean))
		if variance := float64(dimension.SD * dimension.SD); place < order.Core {
			*n.Core.At(place, place) = variance
		} else {
			n.Testlets = append(n.Testlets, variance)
		}
	}
	index := d.DimensionIndex()
	for _, c := range d.Correlations {
		if j, k := index[c.Dimension], index[c.Other]; c.Correlation != 0 {
			covariance := c.Correlation * d.Dimensions[j].SD * d.Dimensions[k].SD
			*n.Core.At(order.Place[j], order.Place[k]) = float64(covariance)
		}
	}
	return n
}

// compositeCurve returns an item's curve along the composite that it measures.
func (m *Model) compositeCurve(item int) itemmodel.Curve { return m.curves[item] }
