package scoring

import "gonum.org/v1/gonum/floats"

// Running is one person's EAP estimate while answers come and go, as in a window of rows.
//
// From its second estimate on, it keeps the sums on a grid, so that each costs only the answers that have changed.
// It lays the grid again when the answers outgrow it.
type Running struct {
	scorer
	prior      Prior
	resolution resolution
	estimated  bool

	grid   *grid
	reach  float64
	onGrid []float64
	summed int // how many of the answers onGrid has
}

// NewRunning starts an estimate under a normal prior, with room for some answers.
func NewRunning(prior Prior, room int) *Running {
	return &Running{scorer: scorer{answers: make([]Answer, 0, room)}, prior: prior, reach: usualReach}
}

// Add adds an answer.
func (r *Running) Add(answer Answer) {
	r.answers = append(r.answers, answer)
	r.resolution.add(&answer.Item)
}

// DropOldest takes out the oldest answer.
func (r *Running) DropOldest() {
	// Taking out a term larger than this would leave its rounding error behind.
	const largestTerm = 1e6
	oldest := &r.answers[0]
	r.answers = r.answers[1:]
	r.resolution.total -= oldest.curvature
	// An item that outweighs the rest no longer sets the spacing, and must leave no rounding error in the total.
	if oldest.curvature > r.resolution.total {
		r.resolution = resolutionOf(r.answers)
	}
	if r.summed == 0 {
		return
	}
	r.summed--
	own := zeros(&r.sums, len(r.onGrid))
	r.grid.add(&r.evaluator, own, oldest)
	floats.Sub(r.onGrid, own)
	if floats.Min(own) < -largestTerm {
		r.forgetGrid()
	}
}

func (r *Running) forgetGrid() {
	r.grid = nil
	r.summed = 0
}

// Estimate returns the posterior mean and SD. Every few milliseconds of work it calls stop, whose error ends it.
func (r *Running) Estimate(stop func() error) (Estimate, error) {
	// A posterior further out than this many prior SDs is left to nodes of its own.
	const mostReach = 100
	if len(r.answers) == 0 {
		return noEstimate, nil
	}
	r.stop = stop
	for r.estimated && r.reach < mostReach && r.layGrid() {
		for ; r.summed < len(r.answers); r.summed++ {
			if !r.goesOn(len(r.onGrid)) {
				return noEstimate, r.err
			}
			r.grid.add(&r.evaluator, r.onGrid, &r.answers[r.summed])
		}
		if estimate, contained := r.grid.posterior(&r.scorer, r.onGrid, 0); contained {
			return estimate, nil
		}
		r.reach *= 1.5
		r.forgetGrid()
	}
	r.estimated = true
	estimate := r.eap(r.prior)
	return estimate, r.err
}

// layGrid makes sure of a grid that is fine enough, and reports whether that is cheaper than starting afresh.
func (r *Running) layGrid() bool {
	// Starting afresh takes about this many nodes for each answer.
	const nodesPerAnswer = 48
	if r.grid != nil && r.grid.resolves(r.resolution, r.prior) {
		return true
	}
	spacing := r.resolution.spacing(r.prior.SD)
	if r.grid != nil {
		// A window grows, so each new grid has room to spare.
		spacing = min(spacing, r.grid.spacing()/1.5)
	}
	priors := []Prior{r.prior}
	span := Covering(priors, r.reach)
	count := span.count(spacing)
	r.forgetGrid()
	if count > min(max(mostSharedNodes, nodesPerAnswer*len(r.answers)), mostGridNodes) {
		return false
	}
	r.grid = newGrid(span.Nodes(count), priors)
	r.onGrid = make([]float64, r.grid.width())
	return true
}
