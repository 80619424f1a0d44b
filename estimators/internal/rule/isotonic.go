package rule

// isotonic replaces p, indexed by pattern, by the nearest values in least
// squares, weighted by the counts, that never fall when an attribute is added.
//
// It partitions recursively (Maxwell & Muckstadt 1985). Of a set of patterns
// with mean μ, those that end above μ are the upper set with the largest
// Σ w·(p − μ). If that sum is zero, the whole set takes the value μ.
func isotonic(p []float64, counts Counts) {
	if isOrdered(p) {
		return
	}
	n := len(p)
	r := regression{
		p:       p,
		weights: make([]float64, n),
		surplus: make([]float64, n),
		flow:    map[[2]int]float64{},
		state:   make([]state, n),
		parent:  make([]int, n),
	}
	patterns := make([]int, n)
	for pattern := range patterns {
		patterns[pattern] = pattern
		r.weights[pattern] = max(counts.Total(pattern), Empty)
	}
	r.solve(patterns)
}

func isOrdered(p []float64) bool {
	for bit := 1; bit < len(p); bit *= 2 {
		for upper := bit; upper < len(p); upper = (upper + 1) | bit {
			if p[upper] < p[upper&^bit] {
				return false
			}
		}
	}
	return true
}

// regression finds each upper set as a minimum cut (Picard 1976). A pattern's
// surplus w·(p − μ) flows freely to patterns with one more attribute, and fills
// their deficits. The upper set is what can be reached from a surplus that is left over.
type regression struct {
	p, weights []float64
	surplus    []float64
	flow       map[[2]int]float64 // from a pattern to one with one more attribute
	state      []state
	parent     []int // the pattern from which a search came
	queue      []int
}

type state uint8

const (
	outside state = iota // not in the set that is being divided
	open
	visited
	upper
)

func (r *regression) solve(set []int) {
	var sum, weight float64
	for _, pattern := range set {
		sum += r.weights[pattern] * r.p[pattern]
		weight += r.weights[pattern]
	}
	mean := sum / weight
	clear(r.flow)
	for _, pattern := range set {
		r.state[pattern] = open
		r.surplus[pattern] = r.weights[pattern] * (r.p[pattern] - mean)
	}
	roundingError := 1e-14 * weight
	for _, pattern := range set {
		for r.state[pattern] == open && r.surplus[pattern] > roundingError {
			r.drain(pattern)
		}
	}
	var above, below []int
	for _, pattern := range set {
		if r.state[pattern] == upper {
			above = append(above, pattern)
		} else {
			below = append(below, pattern)
		}
		r.state[pattern] = outside
	}
	if above != nil && below != nil {
		r.solve(above)
		r.solve(below)
		return
	}
	for _, pattern := range set {
		r.p[pattern] = mean
	}
}

// drain sends surplus from source to the nearest deficit. If it reaches none, all that it reached is in the upper set.
func (r *regression) drain(source int) {
	r.queue = append(r.queue[:0], source)
	r.state[source] = visited
	outcome := upper
	for i := 0; i < len(r.queue); i++ {
		at := r.queue[i]
		if r.surplus[at] < 0 {
			r.send(source, at)
			outcome = open
			break
		}
		for bit := 1; bit < len(r.p); bit *= 2 {
			// A step down takes back an earlier flow.
			next := at ^ bit
			if r.state[next] == open && (next > at || r.flow[[2]int{next, at}] > 0) {
				r.state[next] = visited
				r.parent[next] = at
				r.queue = append(r.queue, next)
			}
		}
	}
	for _, pattern := range r.queue {
		r.state[pattern] = outcome
	}
}

// send moves as much as the path of parents from sink to source carries.
func (r *regression) send(source, sink int) {
	amount := min(r.surplus[source], -r.surplus[sink])
	for at := sink; at != source; at = r.parent[at] {
		if from := r.parent[at]; from > at {
			amount = min(amount, r.flow[[2]int{at, from}])
		}
	}
	for at := sink; at != source; at = r.parent[at] {
		if from := r.parent[at]; from > at {
			r.flow[[2]int{at, from}] -= amount
		} else {
			r.flow[[2]int{from, at}] += amount
		}
	}
	r.surplus[source] -= amount
	r.surplus[sink] += amount
}
