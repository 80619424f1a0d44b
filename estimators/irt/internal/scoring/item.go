// Package scoring estimates one ability from answers to items whose parameters are known.
//
// Each method is right for any bank and any normal prior. Where items have many takers, it first tries sums that are
// tabulated once for everyone, and keeps the result only for the persons for whom it can show that the table is wide
// and fine enough. The others get nodes of their own, so that memory follows the answers.
package scoring

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// Item is an item's curve in the form that scoring needs: logarithms and derivatives that stay exact however far θ
// lies from the item, and the places at which they bend. The zero Item is one that the model lacks.
type Item struct {
	// An item with two categories has the chance guessing + (1 − guessing)·σ(slope·θ + intercept).
	logit    line
	guessing float64
	// curvature bounds −∂² log P/∂θ² of every category, over all θ.
	curvature  float64
	categories int
	polytomous *polytomous
}

// line is a logit, slope·θ + intercept.
type line struct{ slope, intercept float64 }

func (l line) at(theta float64) float64 { return l.slope*theta + l.intercept }

// polytomous is an item with more than two categories. Each item model is of one of two classes (Thissen & Steinberg
// 1986): a difference model has a logit for each P(X ≥ k), and a divide-by-total model one for each category.
type polytomous struct {
	difference bool
	logits     []line
	bends      []bend
}

// bend is a place where log P turns from one straight line to another, whose slope differs by sharpness. Its
// curvature falls off on both sides as exp(−sharpness·distance).
type bend struct{ at, sharpness float64 }

// Answer is a score on an item. The item's curve is taken at θ − Severity.
type Answer struct {
	Item
	Score    int
	Severity float64
}

// Binary returns an item with two categories, whose logit is slope·θ + intercept.
func Binary(slope, intercept, guessing float64) Item {
	return Item{logit: line{slope, intercept}, guessing: guessing, curvature: slope * slope / 4, categories: 2}
}

// NewItem converts a curve.
func NewItem(c itemmodel.Curve) Item {
	switch {
	case c.Steps == 1:
		return Binary(c.Parameters[0], c.Parameters[1], c.Guessing())
	case c.Model.OrderedIntercepts:
		return differenceItem(c.Slope(), c.Intercepts())
	}
	reported := c.Report()
	logits := make([]line, c.Steps+1)
	for k := range logits {
		if c.Model.Nominal {
			logits[k] = line{reported.Slopes[k], reported.Intercepts[k]}
		} else if k > 0 {
			logits[k] = line{float64(k) * c.Slope(), logits[k-1].intercept - reported.A*reported.Steps[k-1]}
		}
	}
	return divideByTotalItem(logits)
}

func differenceItem(slope float64, intercepts []float64) Item {
	p := &polytomous{difference: true}
	for _, d := range intercepts {
		p.logits = append(p.logits, line{slope, d})
		p.bends = appendBend(p.bends, line{slope, d})
	}
	// A category lies between two steps, each of which curves by at most a²/4.
	return Item{logit: line{slope: slope}, curvature: slope * slope / 2, categories: len(intercepts) + 1, polytomous: p}
}

// divideByTotalItem finds the bends, which are the corners of the upper envelope of the logits. The curvature is the
// variance of the slopes over the categories, and peaks near a corner.
func divideByTotalItem(logits []line) Item {
	p := &polytomous{logits: logits}
	envelope := upperEnvelope(logits)
	for k := 1; k < len(envelope); k++ {
		p.bends = appendBend(p.bends, difference(envelope[k], envelope[k-1]))
	}
	// margin allows for a peak that lies beside a corner.
	const margin = 1.25
	item := Item{logit: line{slope: logits[len(logits)-1].slope}, categories: len(logits), polytomous: p}
	for _, b := range p.bends {
		item.curvature = max(item.curvature, margin*slopeVariance(logits, b.at))
	}
	return item
}

func difference(a, b line) line { return line{a.slope - b.slope, a.intercept - b.intercept} }

// upperEnvelope returns the lines that are the highest somewhere, from left to right.
func upperEnvelope(lines []line) (envelope []line) {
	crossing := func(a, b line) float64 { return (a.intercept - b.intercept) / (b.slope - a.slope) }
	sorted := slices.SortedFunc(slices.Values(lines), func(a, b line) int {
		return cmp.Or(cmp.Compare(a.slope, b.slope), cmp.Compare(b.intercept, a.intercept))
	})
	for _, next := range slices.CompactFunc(sorted, func(a, b line) bool { return a.slope == b.slope }) {
		n := len(envelope)
		for n >= 2 && crossing(envelope[n-2], next) <= crossing(envelope[n-2], envelope[n-1]) {
			n--
		}
		envelope = append(envelope[:n], next)
	}
	return envelope
}

func slopeVariance(logits []line, theta float64) float64 {
	highest := slices.MaxFunc(logits, func(a, b line) int { return cmp.Compare(a.at(theta), b.at(theta)) })
	var total, first, second float64
	for _, l := range logits {
		gap := difference(l, highest)
		weight := math.Exp(min(0, gap.at(theta)))
		total += weight
		first += weight * gap.slope
		second += weight * gap.slope * gap.slope
	}
	return second/total - first*first/(total*total)
}

// appendBend adds the bend of σ(logit), unless that is flat.
func appendBend(bends []bend, logit line) []bend {
	// No prior is wide enough to see a slope below this.
	const flat = 1e-30
	if math.Abs(logit.slope) < flat {
		return bends
	}
	return append(bends, bend{at: -logit.intercept / logit.slope, sharpness: math.Abs(logit.slope)})
}

// appendBends adds the places at which the item's curves bend. A right answer that may be a guess bends a second
// time, where the chance of knowing equals that of guessing.
func (a *Answer) appendBends(bends []bend) []bend {
	from := len(bends)
	if a.polytomous != nil {
		bends = append(bends, a.polytomous.bends...)
	} else {
		bends = appendBend(bends, a.logit)
	}
	if a.guessing > 0 {
		bends = appendBend(bends, line{a.logit.slope, a.logit.intercept - math.Log(a.guessing)})
	}
	for i := from; i < len(bends); i++ {
		bends[i].at += a.Severity
	}
	return bends
}

// mayBeGuess is true of the only answers whose log-probability is not concave. It is monotone, and bounded by 0.
func (a *Answer) mayBeGuess() bool { return a.guessing > 0 && a.Score == 1 }

// extreme returns the answer that points furthest towards low abilities (−1) or high ones (+1).
func (it Item) extreme(direction float64) Answer {
	if it.logit.slope*direction > 0 {
		return Answer{Item: it, Score: it.categories - 1}
	}
	return Answer{Item: it}
}
