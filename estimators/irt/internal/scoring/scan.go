package scoring

import (
	"errors"
	"math"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// scanRule places nodes at which a function of the items' curves shows all its features: close together around
// every bend, and in steps that grow geometrically away from them.
type scanRule struct {
	// step is in logits, and holds up to core logits from a bend.
	step, core float64
}

// modeRule gives a polynomial through eight nodes an error of about 1e-5 logits.
var modeRule = scanRule{step: 0.4, core: 4}

// saturation is how many logits from its bend an item's curve is a straight line to the precision of any result.
const saturation = 50

// mostScanNodes keeps the placing of nodes, which looks at every bend for each, within a second or two.
func mostScanNodes(bends []bend) int {
	const mostWork, enoughForAnyFit = 1 << 30, 2048
	return min(max(mostWork/(len(bends)+1), enoughForAnyFit), mostGridNodes)
}

var errTooManyBends = errors.New("these items are so steep and so far apart that their curves cannot be scanned; " +
	"check that a and b are on the same scale, or use method=eap")

// hull returns the range beyond which no item bends. It is empty (Low > High) if all items are flat.
func hull(bends []bend) Span {
	span := Span{Low: math.Inf(1), High: math.Inf(-1)}
	for _, b := range bends {
		span.Low = min(span.Low, b.at-saturation/b.sharpness)
		span.High = max(span.High, b.at+saturation/b.sharpness)
	}
	return span
}

// nodes returns nodes that cover a range, in whole blocks and in the memory of room. It returns nil if that takes more
// than limit.
func (rule scanRule) nodes(room []float64, span Span, bends []bend, limit int) []float64 {
	const (
		// growth is the step as a share of the distance from the core, which keeps neighbouring steps alike.
		growth = 0.3
		// leastShare of θ keeps nodes distinct.
		leastShare = 1e-14
	)
	nodes := room[:0]
	for theta := span.Low; len(nodes) < limit; {
		nodes = append(nodes, theta)
		if theta >= span.High && len(nodes)%kernel.Block == 0 {
			return nodes
		}
		step := span.width() / kernel.Block
		for _, b := range bends {
			logit := 1 / b.sharpness
			own := rule.step * logit
			if beyond := math.Abs(theta-b.at) - rule.core*logit; beyond > 0 {
				own += growth * beyond
			}
			if own < step {
				step = own
			}
		}
		theta += max(step, leastShare*math.Abs(theta))
	}
	return nil
}

// appendSharpBends is [Answer.appendBends] for a scan. Where the steps of a polytomous item lie close together, its
// curves turn faster than any one step does.
func (a *Answer) appendSharpBends(bends []bend) []bend {
	from := len(bends)
	bends = a.appendBends(bends)
	if a.polytomous != nil && !a.polytomous.difference {
		for _, b := range bends[from:] {
			bends = append(bends, bend{at: b.at, sharpness: 2 * math.Sqrt(a.curvature)})
		}
	}
	return bends
}

// bendsOf returns the sharp bends of some items under a rater.
func bendsOf(items []Item, severity float64) (bends []bend) {
	for i := range items {
		if items[i].categories > 0 {
			bends = (&Answer{Item: items[i], Severity: severity}).appendSharpBends(bends)
		}
	}
	return bends
}
