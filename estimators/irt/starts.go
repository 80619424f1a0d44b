package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

func (f *fit) newUnknown(tally response.Tally, anchor, start *Item, commonSlope float64) (unknown, curve) {
	if anchor != nil {
		c := anchor.curve(f.origin, f.unit)
		return unknown{kind: c.kind, steps: c.steps, first: len(c.parameters)}, c
	}
	u := unknown{kind: f.Models.Binary, steps: max(1, len(tally.Scores)-1)}
	if u.steps > 1 || u.kind == "" {
		u.kind = f.Models.Polytomous
	}
	slope := 1.0
	if !u.kind.ownSlope() {
		u.first, slope, f.fixedSlope = 1, commonSlope, true
	}
	c := guess(u, tally, slope)
	if start != nil && len(start.thresholds()) == u.steps && (u.kind != GRM || start.Kind == GRM) {
		given := start.curve(f.origin, f.unit).parameters
		copy(c.parameters[u.first:], given[u.first:])
	}
	switch lopsided := slices.Contains(tally.Scores, 0); {
	case tally.N == 0:
		u.first = len(c.parameters)
	case f.Prior != model.None:
		u.floorPrior, u.weakPrior = true, f.Prior == model.Weak || lopsided || tally.N < priorBelow
		if u.kind == ThreePL {
			c.parameters[2] = max(c.floor(), 0.01)
		}
	case tally.Constant():
		// The maximum is at infinity, so there is nothing to iterate towards.
		u.first = len(c.parameters)
		for k := range c.intercepts() {
			c.intercepts()[k] = math.Copysign(mostIntercept/2, tally.Mean()-0.5) - float64(k)
		}
		if u.kind == ThreePL {
			c.parameters[2] = 0
		}
	}
	u.confine(c.parameters)
	return u, c
}

// guess returns starting values that match the item's shares of each score.
func guess(u unknown, tally response.Tally, slope float64) curve {
	c := curve{u.kind, u.steps, []float64{slope}}
	scores := append(slices.Clone(tally.Scores), 0, 0)[:u.steps+1]
	floats.AddConst(0.5, scores)
	floor := 0.0
	if u.kind == ThreePL {
		floor = min(0.18, scores[1]/floats.Sum(scores)/2)
	}
	for k := 1; k <= u.steps; k++ {
		above, below := floats.Sum(scores[k:]), floats.Sum(scores[:k])
		if u.kind == PCM || u.kind == GPCM {
			above, below = scores[k], scores[k-1]
		}
		// A logistic curve averaged over N(0, 1) is about this much flatter.
		c.parameters = append(c.parameters, math.Log((above-floor*(above+below))/below)*math.Sqrt(1+0.35*slope*slope))
	}
	if u.kind == ThreePL {
		c.parameters = append(c.parameters, floor)
	}
	return c
}
