package scoring

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// mostGridNodes is enough for ten million answers from one person, or a prior a thousand times too wide.
const mostGridNodes = 1 << 16

// CommonGrid returns equally spaced nodes that resolve and contain every person's posterior, for the computations
// that need all persons on the same points. There is a prior for each group of the data.
func (r *Responses) CommonGrid(job *work.Job, priors []Prior) ([]float64, error) {
	sd := math.Inf(1)
	for _, prior := range priors {
		sd = min(sd, prior.SD)
	}
	res := r.Sharpest(sd)
	if priors[0].Nodes != nil {
		return histogramNodes(priors[0], priors[0].subdivisions(res.resolution)), nil
	}
	span, err := r.Containing(job, priors)
	if err != nil {
		return nil, err
	}
	return res.Nodes(span, sd)
}

// Sharpness bounds how sharp the likelihood of any person is.
type Sharpness struct{ resolution }

// Nodes returns a grid that resolves every posterior under priors with at least the given SD.
func (s Sharpness) Nodes(span Span, priorSD float64) ([]float64, error) {
	count := span.count(s.spacing(priorSD))
	if count > mostGridNodes {
		return nil, fmt.Errorf("these answers need a grid of %d points from %.3g to %.3g, and the limit is %d; "+
			"give the pop_mean and pop_sd of the items' scale", count, span.Low, span.High, mostGridNodes)
	}
	return span.Nodes(count), nil
}

// Sharpest returns the bound for the best-measured person. An item that is nearly a step, both to the population and
// beside the other items, counts as less steep than it is: no grid would resolve it, and it would slow everyone.
func (r *Responses) Sharpest(priorSD float64) Sharpness {
	const (
		// The steepest slope that is resolved, in logits per prior SD and as a multiple of the usual slope.
		steepest = 20
		// Beyond this many logits per prior SD, even a bank of only such items is taken for steps.
		steepestUsual = 2000
	)
	var curvatures []float64
	for i := range r.Items {
		if r.Items[i].categories > 0 {
			curvatures = append(curvatures, r.Items[i].curvature)
		}
	}
	var sharpest resolution
	if curvatures == nil {
		return Sharpness{sharpest}
	}
	slices.Sort(curvatures)
	perSD := 1 / (4 * priorSD * priorSD)
	limit := steepest * steepest * max(perSD, curvatures[len(curvatures)/2])
	if curvatures[len(curvatures)/2] > steepestUsual*steepestUsual*max(perSD, 1) {
		limit = steepest * steepest * perSD
	}
	for _, cells := range r.Data.Answers {
		total := 0.0
		for _, cell := range cells {
			if curvature := r.Items[cell.Item()].curvature; curvature < limit {
				total += curvature
			} else {
				total += limit
			}
		}
		sharpest.total = max(sharpest.total, total)
	}
	sharpest.largest = min(curvatures[len(curvatures)-1], limit)
	return Sharpness{sharpest}
}

// Containing widens the usual range until, on both sides, every person's log-posterior falls steeply over the last
// two prior SDs and cannot rise again beyond them.
func (r *Responses) Containing(job *work.Job, priors []Prior) (Span, error) {
	const (
		firstReach = 6
		// A posterior that falls this far over two SDs has at most about 1e-5 of its mass further out.
		leastFall = 9
	)
	for reach := float64(firstReach); ; reach *= 1.5 {
		outer, inner := Covering(priors, reach), Covering(priors, reach-2)
		// Of a grid's nodes, only the two at each end say what lies beyond it.
		nodes := slices.Repeat([]float64{inner.Low}, kernel.Block)
		copy(nodes[kernel.Block-2:], []float64{inner.High, outer.High})
		nodes[0] = outer.Low
		g := newGrid(nodes, priors)
		escapes := make([]bool, job.Threads)
		err := r.eachSum(job, g.width(), g.add, func(worker, person int, sums []float64) {
			logPrior := g.logPriors[r.Data.GroupOf(person)]
			for side, q := range [2][2]int{{0, 1}, {kernel.Block - 1, kernel.Block - 2}} {
				rise := sums[q[0]] + logPrior[q[0]] - sums[q[1]] - logPrior[q[1]]
				guesses := sums[kernel.Block+side:]
				if rise-guesses[guessRise] > 0 || rise+guesses[guessHeadroom] > -leastFall {
					escapes[worker] = true
				}
			}
		})
		if err != nil || !slices.Contains(escapes, true) {
			return outer, err
		}
	}
}
