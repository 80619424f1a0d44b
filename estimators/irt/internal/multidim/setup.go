package multidim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Spec is a model to be fitted.
type Spec struct {
	Structure
	engine.Control
	// Items have slopes that are their own or fixed. Given parameters are along the item's Weights.
	Items []parameter.ItemSpec
	// Weights has, for an anchor or an item with starting values, the weight of each dimension that it measures.
	Weights [][]float64
	// FixedSlope is the slope, on each of its dimensions, of an item whose model fixes it.
	FixedSlope float64
	Prior      model.Prior
	// Population, unless nil, is where every group starts.
	Population *propagation.Normal
	// Reference is the group that sets the scale of the dimensions without anchors.
	Reference int
	Drift     fitting.DriftRule
	Starts    int
	Seed      uint64
}

// axis is the weighted sum of dimensions that some items measure.
type axis struct {
	dimensions []int
	// weights are the rows of the table that hold them.
	weights engine.Span
	// free weights are estimated, and have the length 1.
	free  bool
	items []int
	// signs are those of the starting weights, if the axis can have a prior.
	signs []float64
}

// scale says what sets a dimension's zero and unit. Where nothing does, the reference group has mean 0 or SD 1.
type scale struct {
	// anchored fixes both, and fixedSlope the unit.
	anchored, fixedSlope bool
	// ownSlopes says that some item's slope on the dimension is estimated.
	ownSlopes bool
	// mostAnswers is the number that its most answered item has.
	mostAnswers int
}

func (s scale) hasUnit() bool { return s.anchored || s.fixedSlope }

// newFit decides what is estimated, and returns the starting values.
func newFit(job *work.Job, data *response.Data, spec Spec) (f *Fit, x []float64, err error) {
	f = &Fit{Spec: spec, job: job, data: data, resolution: propagation.Coarsest}
	f.Control = f.OrDefault()
	f.Table, x = parameter.NewTable(job, spec.Items, spec.FixedSlope, spec.Prior)
	f.findScales()
	f.addAxes(&x)
	f.addPopulations(&x)
	f.layout, err = propagation.NewLayout(job, data, f.categories(), f.axisOf)
	if err != nil {
		return nil, nil, err
	}
	f.sites = f.layout.NewSites()
	f.groupSizes = fitting.GroupSizes(data)
	err = f.start(x)
	f.chooseSplitPriors(x)
	return f, x, err
}

func (f *Fit) categories() []int {
	categories := make([]int, len(f.Items))
	for item := range categories {
		categories[item] = f.Items[item].Steps + 1
	}
	return categories
}

func (f *Fit) findScales() {
	f.scales = make([]scale, f.Dimensions())
	for item, spec := range f.Items {
		for _, d := range f.Measures[item] {
			s := &f.scales[d]
			s.mostAnswers = max(s.mostAnswers, spec.Tally.N)
			switch {
			case spec.Tally.N == 0:
			case spec.Anchor:
				s.anchored = true
			case spec.Model.Slope == itemmodel.Own:
				s.ownSlopes = true
			default:
				s.fixedSlope = true
			}
		}
	}
}

// addAxes gives one axis to all items whose weights are bound to be the same,
// since a factor for many items is both faster and more exact than one for each.
func (f *Fit) addAxes(x *[]float64) {
	f.axisOf = make([]int, len(f.Items))
	known := map[string]int{}
	for item := range f.Items {
		weights, free := f.startingWeights(item)
		dimensions := f.Measures[item]
		inTestlet := len(dimensions) == 2 && dimensions[1] >= f.Order.Core
		key := propagation.Axis{Dimensions: dimensions, Weights: weights}.Key()
		if free {
			key = propagation.Axis{Dimensions: dimensions}.Key()
		}
		index, found := known[key]
		sharesWeights := f.Proportional && inTestlet
		if !found || free && !sharesWeights {
			index = len(f.axes)
			known[key] = index
			rows := engine.Span{From: len(*x), To: len(*x) + len(weights)}
			for _, weight := range weights {
				f.addRow(x, !free, weight)
			}
			f.axes = append(f.axes, axis{dimensions: dimensions, weights: rows, free: free})
		}
		f.axisOf[item] = index
		f.axes[index].items = append(f.axes[index].items, item)
	}
}

func (f *Fit) startingWeights(item int) (weights []float64, free bool) {
	spec := &f.Items[item]
	n := len(f.Measures[item])
	weights = slices.Repeat([]float64{1}, n)
	if !spec.Anchor && spec.Model.Slope != itemmodel.Own {
		return weights, false
	}
	floats.Scale(1/math.Sqrt(float64(n)), weights)
	if f.Weights != nil && f.Weights[item] != nil {
		weights = f.Weights[item]
	}
	return weights, n > 1 && !f.Table.Parameters[f.Table.Items[item].Index[0]].Fixed
}

func (f *Fit) addRow(x *[]float64, fixed bool, value float64) {
	f.Table.Add(x, parameter.Parameter{Low: math.Inf(-1), High: math.Inf(1), Fixed: fixed}, value)
}

// model returns the axes and the populations at x. The axes share its memory.
func (f *Fit) model(x []float64) propagation.Model {
	m := propagation.Model{Axes: make([]propagation.Axis, len(f.axes)), Groups: f.populations(x)}
	for i, a := range f.axes {
		m.Axes[i] = propagation.Axis{Dimensions: a.dimensions, Weights: a.weights.Of(x)}
	}
	return m
}

func (f *Fit) curves(x []float64) propagation.Curves {
	return func(item int) itemmodel.Curve { return f.Table.Items[item].Curve(x, nil) }
}

// Free returns the number of parameters that the data determine.
func (f *Fit) Free() int {
	n := f.Table.Free()
	for _, a := range f.axes {
		if a.free {
			n-- // the weights' length is in the slope
		}
	}
	if k := f.Dimensions(); f.Exploratory {
		n -= k * (k - 1) / 2 // any rotation fits as well
	}
	return n
}

// ItemRows lists the rows of the table on which an item's curve and its axis depend.
func (f *Fit) ItemRows(item int) (rows []int) {
	for _, row := range f.Table.Items[item].Index {
		rows = append(rows, int(row))
	}
	weights := f.axes[f.axisOf[item]].weights
	for row := weights.From; row < weights.To; row++ {
		rows = append(rows, row)
	}
	return rows
}

// ItemWeights returns the weight, at x, of each dimension that an item measures.
func (f *Fit) ItemWeights(x []float64, item int) []float64 {
	return slices.Clone(f.axes[f.axisOf[item]].weights.Of(x))
}

// GroupSize returns the weighted number of a group's persons who answered.
func (f *Fit) GroupSize(g int) float64 { return f.groupSizes[g] }

// HasUnit reports whether anchors or fixed slopes set a dimension's unit, and with it its direction.
func (f *Fit) HasUnit(d int) bool { return f.scales[d].hasUnit() }
