package propagation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// Resolution is the shape of a grid.
type Resolution struct {
	Points int
	// Reach is how many SDs the grid extends beyond each prior mean.
	Reach float64
}

// Coarsest is the resolution to begin with. A normal prior has 2e-9 of its mass beyond its reach.
var Coarsest = Resolution{Points: 3 * kernel.Block, Reach: 6}

// mostPoints resolves a posterior that is some 70 times narrower than the population.
const mostPoints = 1024

// Grid has equally spaced nodes on every axis. They are the same nodes t on
// all, from −1 to 1, with z = centre + radius·t.
type Grid struct {
	Resolution
	standard          []float64
	centres, radiuses []float64
}

// NewGrid covers the priors of a model.
func NewGrid(m Model, resolution Resolution) *Grid {
	g := &Grid{
		Resolution: resolution,
		standard:   floats.Span(make([]float64, resolution.Points), -1, 1),
		centres:    make([]float64, len(m.Axes)),
		radiuses:   make([]float64, len(m.Axes)),
	}
	least := slices.Clone(m.Groups[0].Mean)
	most := slices.Clone(m.Groups[0].Mean)
	for _, means := range m.Means {
		for d, mean := range means {
			least[d] = min(least[d], mean)
			most[d] = max(most[d], mean)
		}
	}
	for i, axis := range m.Axes {
		low := math.Inf(1)
		high := math.Inf(-1)
		widest := 0.0
		for _, group := range m.Groups {
			margin := resolution.Reach * group.SD(axis)
			widest = max(widest, margin)
			low = min(low, axis.At(group.Mean)-margin)
			high = max(high, axis.At(group.Mean)+margin)
		}
		if m.Means != nil {
			from, to := axis.between(least, most)
			low = min(low, from-widest)
			high = max(high, to+widest)
		}
		g.centres[i] = (high + low) / 2
		g.radiuses[i] = (high - low) / 2
	}
	return g
}

// Nodes sets dst, which has room for every point, to the nodes of an axis.
func (g *Grid) Nodes(axis int, dst []float64) {
	for q, t := range g.standard {
		dst[q] = g.centres[axis] + g.radiuses[axis]*t
	}
}

// spacing is the distance between standard nodes.
func (g *Grid) spacing() float64 { return 2 / float64(g.Points-1) }

// Demand is what the posteriors of a pass ask of a grid, in its standard units.
type Demand struct {
	// precision is the inverse of the least variance of a tilted distribution.
	precision float64
	// cutOff says that a tilted distribution has weight at an end of the grid.
	cutOff bool
}

func (d *Demand) add(other Demand) {
	d.precision = max(d.precision, other.precision)
	d.cutOff = d.cutOff || other.cutOff
}

// addSlope asks for nodes that resolve an item with this slope on its axis. A
// logistic curve has poles at ±iπ/slope, so the trapezoidal rule errs by about
// exp(−2π²/(slope·spacing)): as for a normal density with an SD of 1.25/slope.
func (d *Demand) addSlope(g *Grid, axis int, slope float64) {
	// No grid would resolve a step function.
	steepest := itemmodel.MostSlope * g.Reach
	sd := 1.25 / min(math.Abs(slope)*g.radiuses[axis], steepest)
	d.precision = max(d.precision, 1/(sd*sd))
}

// Refine returns a resolution whose spacing is at most so many SDs of the
// narrowest posterior. The trapezoidal rule integrates a normal density to a
// relative error of 2·exp(−2π²/spacing²). A resolution never falls.
func (g *Grid) Refine(d Demand, spacing float64) Resolution {
	// The margin spares a fit many small changes, each of which restarts its acceleration.
	const margin = 1.1
	refined := g.Resolution
	if needed := 1 + 2*math.Sqrt(d.precision)/spacing; needed > float64(g.Points) {
		refined.Points = kernel.Pad(int(min(margin*needed, mostPoints)))
	}
	return refined
}

// Widen returns a resolution that reaches further, if a posterior lies at an end of the grid.
func (g *Grid) Widen(d Demand, r Resolution) Resolution {
	const growth, mostReach = 1.5, 100
	if d.cutOff && r.Reach < mostReach {
		r.Reach *= growth
		r.Points = kernel.Pad(int(min(growth*float64(r.Points), mostPoints)))
	}
	return r
}
