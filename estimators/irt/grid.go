package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// The grid is equally spaced. The trapezoidal rule integrates a normal
// posterior to a relative error of 2·exp(−2π²·SD²/spacing²), so the spacing
// follows the SD of the best-measured person. A fixed number of nodes would be
// silently wrong on a long test.
const (
	gridReach   = 6.0  // population SDs on each side
	mostSpacing = 1.2  // posterior SDs
	steepest    = 20.0 // a slope per population SD; no grid would resolve a step function
	itemsATask  = 128
)

// extent is the range of a grid.
type extent struct{ low, high float64 }

// covering returns the range that reaches so many SDs beyond every mean, and the smallest SD.
func covering(groups []Distribution, reach float64) (e extent, leastSD float64) {
	e, leastSD = extent{math.Inf(1), math.Inf(-1)}, math.Inf(1)
	for _, group := range groups {
		mean, sd := group.moments()
		e, leastSD = extent{min(e.low, mean-reach*sd), max(e.high, mean+reach*sd)}, min(leastSD, sd)
	}
	return e, leastSD
}

func (e extent) nodes(n int) []float64 { return floats.Span(make([]float64, n), e.low, e.high) }

// count returns how many nodes give at most that spacing, or fails if the layout cannot afford them.
func (e extent) count(job *work.Job, l *engine.Layout, spacing float64) (int, error) {
	n := kernel.Pad(int(min(1e12, math.Ceil((e.high-e.low)/spacing)+1)))
	return max(n, 3*kernel.Block), l.Afford(job, n, 1)
}

// tabulate makes a table for the layout in which fill sets each item's rows.
func tabulate(job *work.Job, l *engine.Layout, nodes []float64, points int, fill func(w *sheet, item int, rows engine.Table)) (engine.Table, error) {
	if err := l.Afford(job, points, 1); err != nil {
		return engine.Table{}, err
	}
	t := engine.NewTable(l.Rows(), points)
	sheets := work.NewPerWorker(job, func() *sheet { return &sheet{nodes: nodes} })
	return t, job.Ranges(len(l.Data.Items), itemsATask, func(worker, from, to int) {
		for item := from; item < to; item++ {
			fill(sheets.Get(worker), item, l.Item(t, item))
		}
	})
}

// finestSD returns the posterior SD of the best-measured person at the point
// where their test tells most: 1/√(1/σ² + information). Slope is the bank's steepest.
func finestSD(job *work.Job, l *engine.Layout, curveOf func(item int) curve, slope float64, groups []Distribution) (float64, error) {
	span, sd := covering(groups, gridReach*3/4)
	nodes := span.nodes(3 * kernel.Block)
	table, err := tabulate(job, l, nodes, len(nodes), func(w *sheet, item int, rows engine.Table) {
		c := curveOf(item)
		w.information(c, rows.Row(0))
		if excess := math.Abs(c.slope()) * sd / steepest; excess > 1 {
			floats.Scale(1/(excess*excess), rows.Row(0))
		}
		for score := 1; score < rows.Len(); score++ {
			copy(rows.Row(score), rows.Row(0))
		}
	})
	if err != nil {
		return 0, err
	}
	peak, err := l.Peak(job, table)
	// One steep item's peak can fall between those nodes.
	return 1 / math.Sqrt(1/(sd*sd)+max(peak, peakInformation(slope, sd))), err
}

// peakInformation is the most that a 0/1 item with this slope can tell.
func peakInformation(slope, sd float64) float64 {
	slope = min(math.Abs(slope), steepest/sd)
	return slope * slope / 4
}
