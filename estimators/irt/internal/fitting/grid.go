package fitting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/quadrature"
)

// The grid is equally spaced. The trapezoidal rule integrates a normal posterior to a relative error of
// 2·exp(−2π²·SD²/spacing²), so the spacing follows the SD of the best-measured person. A fixed number of nodes
// would be silently wrong on a long test.
const (
	// gridReach is in population SDs on each side of every group's mean. A grid is kept while it reaches leastReach.
	gridReach, leastReach = 6.0, 5.25
	// mostSpacing is in posterior SDs, and makes that error 2·10⁻⁶.
	mostSpacing = 1.2
	// A new grid has room to spare, since each change of grid restarts the acceleration.
	spareSpacing = 0.9
	leastNodes   = 3 * kernel.Block
	// The spacing is checked again once the steps are under settledDistance, and the slopes have moved by movedSlopes.
	settledDistance, movedSlopes = 0.5, 0.05
)

// checkGrid lays a new grid if the model has left this one, or if the slopes have moved since the last look and
// need a finer one. A histogram keeps its grid.
func (f *Fit) checkGrid(x []float64, distance float64) (changed bool, err error) {
	if f.Population.isHistogram() {
		return false, nil
	}
	g := f.integrator
	low, high, sd := f.Population.covering(x, leastReach)
	slopes, demands := f.slopes(x, sd)
	covered := g.Nodes != nil && g.Nodes[0] <= low && high <= g.Nodes[len(g.Nodes)-1] && g.Suits(demands)
	if covered && distance > settledDistance {
		return false, nil
	}
	if covered && floats.Distance(slopes, f.gridSlopes, 2) < movedSlopes*floats.Norm(slopes, 2) {
		return false, nil
	}
	f.gridSlopes = append(f.gridSlopes[:0], slopes...)
	finest, err := f.finestSD(x, floats.Norm(slopes[1:], math.Inf(1)))
	spacing := min(mostSpacing*finest, g.MostSpacing(demands.Slope))
	if err != nil || covered && g.Nodes[1]-g.Nodes[0] <= spacing {
		return false, err
	}
	// absurdNodes keeps the count an integer; no limit on memory allows so many.
	const absurdNodes = 1e12
	low, high, _ = f.Population.covering(x, gridReach)
	count := min(math.Ceil((high-low)/(spareSpacing*spacing))+1, absurdNodes)
	return true, g.Lay(low, high, max(kernel.Pad(int(count)), leastNodes), demands)
}

// slopes returns 1/sd and then every item's slope, and what they and the raters demand of the items' nodes.
func (f *Fit) slopes(x []float64, sd float64) ([]float64, quadrature.Demands) {
	// A slope under this many logits per SD asks nothing of the nodes.
	const gentleSlope = 0.5
	slopes := append(slices.Grow(f.latestSlopes[:0], 1+len(f.Items)), 1/sd)
	var squares, fourths float64
	for item := range f.Table.Items {
		it := &f.Table.Items[item]
		slope := it.Slope(x)
		if it.Model.Nominal {
			slope = it.Curve(x, nil).Slope()
		}
		slopes = append(slopes, slope)
		// In k steps a log-probability bends about as sharply as in one step of √k times the slope.
		square := slope * slope * math.Sqrt(float64(it.Steps))
		squares += square
		fourths += square * square
	}
	f.latestSlopes = slopes
	// The mean square weighted by information is that of a steep item, but no single item rules it.
	steep := math.Sqrt(fourths / max(squares, math.SmallestNonzeroFloat64))
	return slopes, quadrature.Demands{
		Slope:    max(steep, gentleSlope/f.Population.withinSD(x)),
		Severity: floats.Norm(f.Raters.Severities(x), math.Inf(1)),
	}
}

// finestSD returns the posterior SD of the best-measured person at the point where their test tells most:
// 1/√(1/σ² + information).
func (f *Fit) finestSD(x []float64, steepest float64) (float64, error) {
	// Hardly anyone is further out than this many SDs.
	const reach = 4.5
	low, high, sd := f.Population.covering(x, reach)
	nodes := floats.Span(make([]float64, leastNodes), low, high)
	most := itemmodel.MostSlope / sd
	peak, err := f.integrator.Peak(len(nodes), func(worker, item int, dst []float64) {
		e := f.evaluatorFor(worker, item, x, nodes)
		e.Information(e.curve, dst)
		if excess := math.Abs(e.curve.Slope()) / most; excess > 1 {
			floats.Scale(1/(excess*excess), dst)
		}
	})
	// One steep item's peak of a²/4 can fall between those nodes.
	steepest = min(steepest, most)
	return 1 / math.Sqrt(1/(sd*sd)+max(peak, steepest*steepest/4)), err
}
