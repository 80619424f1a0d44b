package calibrate

import (
	"cmp"
	"math"
	"slices"
)

// candidate is a Q-vector and its score, on the scale of a log-likelihood.
type candidate struct {
	vector
	score float64
}

// ranking puts the highest score first. Where the data cannot tell Q-vectors
// apart, their order decides, and not rounding errors.
func ranking(a, b candidate) int {
	const grain = 1e-6
	return cmp.Or(cmp.Compare(math.Round(b.score/grain), math.Round(a.score/grain)),
		cmp.Compare(a.size(), b.size()), cmp.Compare(a.block, b.block), cmp.Compare(a.mask, b.mask))
}

// beam is a search that grows the best Q-vectors of each size by one attribute.
type beam struct {
	// Of each size, at most width are grown, and only those within margin of the best of all.
	width  int
	margin float64
}

// search returns every Q-vector that it scored, the best first.
func (c *calibration) search(blocks []*block, limits beam, score func(vector) float64) (scored []candidate) {
	var parents []candidate
	for _, b := range blocks {
		parents = append(parents, candidate{vector: vector{block: b.index}})
	}
	for best := math.Inf(-1); ; {
		children := c.grow(parents)
		for i := 0; i < len(children) && c.job.Err() == nil; i++ {
			children[i].score = score(children[i].vector)
			best = max(best, children[i].score)
		}
		if len(children) == 0 {
			slices.SortFunc(scored, ranking)
			return scored
		}
		slices.SortFunc(children, ranking)
		scored = append(scored, children...)
		parents = slices.DeleteFunc(children[:min(len(children), limits.width)], func(one candidate) bool { return one.score < best-limits.margin })
	}
}

func (c *calibration) grow(parents []candidate) (children []candidate) {
	seen := map[vector]bool{}
	for _, parent := range parents {
		b := c.blocks[parent.block]
		for bit := 0; bit < len(b.Attributes) && parent.size() < b.largest; bit++ {
			if child := (vector{parent.block, parent.mask | 1<<bit}); child != parent.vector && !seen[child] {
				seen[child], children = true, append(children, candidate{vector: child})
			}
		}
	}
	return children
}

// byBIC is SIE (Chen, Liu & Ying 2015) and JEA (Chen & Xin 2011). They take the
// likeliest Q-vector, which under G-DINA is always the largest, so this charges
// for parameters as BIC does. Under DINA every Q-vector pays the same.
func (c *calibration) byBIC(s *sample, blocks []*block) vector {
	const roughly = 0.02
	exhaustiveUpToEight := beam{70, math.Inf(1)}
	return c.search(blocks, exhaustiveUpToEight, func(q vector) float64 {
		f := c.estimate(s, q, roughly)
		s.predict(f.cells, f.p)
		return s.logLikelihood() - s.charge(len(f.X))
	})[0].vector
}

// charge is BIC's penalty on the scale of a log-likelihood.
func (s *sample) charge(parameters int) float64 { return float64(parameters) * math.Log(s.total) / 2 }
