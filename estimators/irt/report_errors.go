package irt

import (
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// standardErrors applies the delta method. A parameter at its bound has none.
func (r reporter) standardErrors(it *Item, u *unknown) {
	c, a, slopeIndex := u.curve(r.x), r.slope(u), u.span.From
	type term struct {
		index      int
		derivative float64
	}
	se := func(value float64, terms ...term) model.Number {
		if r.sdIndex >= 0 && value != 0 {
			terms = append(terms, term{r.sdIndex, value * r.unit})
		}
		variance := 0.0
		for _, s := range terms {
			if k := s.index - slopeIndex; s.index != r.sdIndex && u.atBound(k, c.parameters[k]) {
				return model.Unknown
			}
			for _, t := range terms {
				variance += s.derivative * t.derivative * r.covariance(s.index, t.index)
			}
		}
		if variance == 0 {
			return model.Unknown
		}
		it.Flags |= response.NotIdentified.If(!(variance > 0))
		return model.Number(math.Sqrt(variance))
	}
	// threshold is the error of the mean of some steps.
	threshold := func(from, to int) model.Number {
		terms, mean := []term{{index: slopeIndex}}, 0.0
		for k := from; k < to; k++ {
			share := r.unit / a / float64(to-from)
			terms, mean = append(terms, term{slopeIndex + 1 + k, -share}), mean-share*c.intercepts()[k]
		}
		terms[0].derivative = -mean / a
		return se(-mean, terms...)
	}
	it.SEA, it.SEB = se(float64(it.A), term{slopeIndex, 1 / r.unit / r.Scale}), threshold(0, c.steps)
	for k := range it.Steps {
		it.SESteps = append(it.SESteps, threshold(k, k+1))
	}
	if u.kind == ThreePL {
		it.SEC = se(0, term{slopeIndex + 2, 1})
	}
}
