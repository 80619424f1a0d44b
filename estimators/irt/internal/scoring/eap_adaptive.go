package scoring

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// One person's posterior is found by bounds, not by a search, so that no mode is missed:
//
//   - a log-likelihood is at most 0, so the log-posterior f lies below the log-prior;
//   - if −f″ ≤ M, then between two nodes h apart f is at most M·h²/8 above the higher of them.

// eap returns the posterior moments given the scorer's answers.
func (s *scorer) eap(prior Prior) Estimate {
	res := resolutionOf(s.answers)
	if prior.Nodes != nil {
		return s.trapezoid(histogramNodes(prior, prior.subdivisions(res)), prior)
	}
	span := s.support(prior, res)
	if count := span.count(res.spacing(prior.SD)); count <= mostSharedNodes {
		return s.trapezoid(span.fill(resize(&s.nodes, count)), prior)
	}
	return s.byPanels(span, prior, res)
}

// logPosterior sets dst to the log-likelihood plus the log-prior at equally spaced nodes, and returns it.
func (s *scorer) logPosterior(dst, nodes []float64, prior Prior) []float64 {
	s.addEvenLikelihood(prior.logDensities(dst, nodes), nodes)
	return dst
}

func (s *scorer) trapezoid(nodes []float64, prior Prior) Estimate {
	logs := s.logPosterior(resize(&s.logs, len(nodes)), nodes, prior)
	return s.moments(nodes, logs, floats.Max(logs))
}

// support returns a range outside which the posterior is negligible. It zooms in on coarse grids for as long as that
// saves nodes.
func (s *scorer) support(prior Prior, res resolution) Span {
	const coarse = 2 * kernel.Block
	// reachFor returns how many SDs it takes the log-prior to fall negligibly far below a log-posterior.
	reachFor := func(top float64) float64 { return math.Sqrt(2 * (negligibleFall - top)) }
	nodes, logs := resize(&s.nodes, coarse), resize(&s.logs, coarse)
	// A concave function falls all the way from its peak, and hides no second one between two low nodes.
	curvature := 0.0
	if slices.ContainsFunc(s.answers, func(a Answer) bool { return a.mayBeGuess() }) {
		curvature = res.total + 1/(prior.SD*prior.SD)
	}

	// The first guess at the maximum is that of coin flips.
	reach := reachFor(-0.75*float64(len(s.answers)) - 5)
	span := Covering([]Prior{prior}, reach)
	top := floats.Max(s.logPosterior(logs, span.fill(nodes), prior))
	if reachFor(top) > reach {
		span = Covering([]Prior{prior}, reachFor(top))
		top = floats.Max(s.logPosterior(logs, span.fill(nodes), prior))
	}
	for {
		step := nodes[1] - nodes[0]
		matters := func(f float64) bool { return f+curvature*step*step/8 >= top-negligibleFall }
		first := max(slices.IndexFunc(logs, matters)-1, 0)
		last := coarse - 1
		for last > first+1 && !matters(logs[last-1]) && !matters(logs[last]) {
			last--
		}
		span = Span{Low: nodes[first], High: nodes[last]}
		// Steps of a few roundings of θ could not be made smaller.
		tiny := step < 1e-13*max(math.Abs(span.Low), math.Abs(span.High))
		if last-first > coarse*2/3 || tiny || span.count(res.spacing(prior.SD)) <= 3*coarse || s.err != nil {
			return span
		}
		top = floats.Max(s.logPosterior(logs, span.fill(nodes), prior))
	}
}

// panels integrates a posterior whose scale changes from place to place, as under a very wide prior or with an item
// that is nearly a step. It splits the range until each panel is negligible or smooth.
type panels struct {
	*scorer
	prior Prior
	top   float64
	// fall is how far below the top a panel is negligible.
	fall float64
}

// panel is a range and the log-posterior at its ends.
type panel struct {
	Span
	atLow, atHigh float64
}

func (p panel) height() float64 { return max(p.atLow, p.atHigh) }

func (s *scorer) byPanels(span Span, prior Prior, res resolution) Estimate {
	s.abscissas = s.abscissas[:0]
	s.weights = s.weights[:0]
	// A low plateau can be far wider than the peak, so the fall must be greater than on a grid. Its share of the
	// variance grows with the cube of its width.
	widths := prior.SD * math.Sqrt(res.total)
	fall := max(2.5*negligibleFall, negligibleFall+3*math.Log(widths))
	p := panels{scorer: s, prior: prior, top: math.Inf(-1), fall: fall}
	p.split(span)
	if s.err != nil || len(s.weights) == 0 {
		return noEstimate
	}
	return s.moments(s.abscissas, s.weights, floats.Max(s.weights))
}

// split cuts a range into panels and visits the highest first, so that the maximum is known early.
func (p *panels) split(span Span) {
	var nodes, logs [kernel.Block]float64
	p.logPosterior(logs[:], span.fill(nodes[:]), p.prior)
	p.top = max(p.top, floats.Max(logs[:]))
	parts := make([]panel, len(nodes)-1)
	for i := range parts {
		parts[i] = panel{Span: Span{Low: nodes[i], High: nodes[i+1]}, atLow: logs[i], atHigh: logs[i+1]}
	}
	slices.SortStableFunc(parts, func(a, b panel) int { return cmp.Compare(b.height(), a.height()) })
	for i := 0; i < len(parts) && p.err == nil; i++ {
		p.visit(parts[i])
	}
}

func (p *panels) visit(part panel) {
	const (
		// Eight Gauss–Legendre nodes integrate three SDs of a normal curve, or six logits of an item, to 1e-6.
		smooth = 9
		// They do as well on an exponential that falls by this much, and a panel far below the top may fall further.
		steady = 6
		// Below this share of θ, a panel's nodes would coincide.
		narrowest = 1e-13
	)
	width := part.width()
	bending := p.curvature(part.Span) * width * width
	nearestToMean := min(max(p.prior.Mean, part.Low), part.High)
	even := bending <= smooth && math.Abs(part.atHigh-part.atLow) <= steady+(p.top-part.height())/2
	switch {
	case min(part.height()+bending/8, p.prior.logNormal(nearestToMean)) < p.top-p.fall:
	case even || width < narrowest*max(math.Abs(part.Low), math.Abs(part.High)):
		p.integrate(part.Span)
	default:
		p.split(part.Span)
	}
}

// curvature bounds −f″ within a range.
func (p *panels) curvature(span Span) float64 {
	sum := 1 / (p.prior.SD * p.prior.SD)
	for i := range p.answers {
		p.bends = p.answers[i].appendBends(p.bends[:0])
		a, own := &p.answers[i], 0.0
		for _, b := range p.bends {
			// A nominal item can have gentle bends beside sharp ones, and at each only its own steps add up.
			steepness := float64(a.categories) * b.sharpness
			peak := min(a.curvature, steepness*steepness/4)
			// σ·(1 − σ) is at most 1/4, and at most exp(−|logit|). Half that rate makes a wide panel that begins just
			// beyond a bend count as curved, since its nodes would not resolve the bend's tail.
			logits := b.sharpness * max(span.Low-b.at, b.at-span.High, 0)
			own = max(own, peak*min(1, 4*math.Exp(-logits/2)))
		}
		sum += own
	}
	return sum
}

// legendreNodes and legendreWeights are the Gauss–Legendre rule on [0, 1], in rising order.
var legendreNodes, legendreWeights = func() (nodes, weights [kernel.Block]float64) {
	quad.Legendre{}.FixedLocations(nodes[:], weights[:], 0, 1)
	slices.Sort(nodes[:]) // the weights are symmetric
	return nodes, weights
}()

func (s Span) legendre() (nodes [kernel.Block]float64) {
	for q, x := range legendreNodes {
		nodes[q] = s.Low + x*s.width()
	}
	return nodes
}

// integrate adds a panel's nodes and the logarithms of their weights.
func (p *panels) integrate(span Span) {
	if span.width() <= 0 {
		return
	}
	var logs [kernel.Block]float64
	nodes := span.legendre()
	p.sumAnswers(p.prior.logDensities(logs[:], nodes[:]), logLikelihoodAt(nodes[:]))
	for q := range logs {
		p.weights = append(p.weights, logs[q]+math.Log(legendreWeights[q]*span.width()))
	}
	p.abscissas = append(p.abscissas, nodes[:]...)
}
