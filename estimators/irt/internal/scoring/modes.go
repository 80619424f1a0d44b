package scoring

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Objective is a function of θ whose maximum is an estimate.
type Objective int

// The objectives.
const (
	Likelihood Objective = iota
	// Posterior takes the prior to be normal.
	Posterior
	// WeightedLikelihood is Warm's (1989), whose logarithm has the gradient ∂ log L/∂θ + J/2I.
	WeightedLikelihood
)

func (o Objective) sections() int {
	if o == WeightedLikelihood {
		return warmSections
	}
	return 1
}

// Modes returns the highest maximum of each person's objective. There is a prior for each group of the data, which
// only [Posterior] uses.
//
// It scans the gradient for every place where it falls through zero. Newton's method would find only one, and a
// likelihood with guessing, or a weighted one, can have several.
func (r *Responses) Modes(job *work.Job, objective Objective, priors []Prior) ([]Estimate, error) {
	nodes, t, err := r.sharedScan(job, objective, priors)
	if err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(r.Data.Answers))
	scorers := newScorers(job)
	tasks := (len(estimates) + personsPerTask - 1) / personsPerTask
	return estimates, job.Try(tasks, func(worker, task int) error {
		s := scorers.Get(worker)
		for person := task * personsPerTask; person < min((task+1)*personsPerTask, len(estimates)); person++ {
			m := maximiser{scorer: s, objective: objective, person: person, unread: r}
			if objective == Posterior {
				m.prior = priors[r.Data.GroupOf(person)]
			}
			if t == nil {
				estimates[person] = m.scanAlone()
				continue
			}
			estimates[person] = m.highest(nodes, m.finish(s.sumRows(t, person), nodes))
		}
		return s.err
	})
}

// sharedScan tabulates the items on nodes that suit them all. The table is nil if it would not repay its cost.
func (r *Responses) sharedScan(job *work.Job, objective Objective, priors []Prior) ([]float64, *table, error) {
	const usualNodes = 96
	if !r.worthTabulating(job, objective.sections()*usualNodes) {
		return nil, nil, nil
	}
	var bends []bend
	for i := range r.lattice().size {
		bends = append(bends, bendsOf(r.Items, r.lattice().at(i))...)
	}
	span := objective.searched(bends, priors)
	if !(span.Low < span.High) {
		return nil, nil, nil
	}
	nodes := modeRule.nodes(nil, span, bends, 2*mostSharedNodes)
	if nodes == nil {
		return nil, nil, nil
	}
	t, err := r.tabulate(job, objective.sections()*len(nodes), derivativesAt(nodes))
	return nodes, t, err
}

// searched returns a range that holds every maximum.
func (o Objective) searched(bends []bend, priors []Prior) Span {
	span := hull(bends)
	if o == Posterior {
		population := Covering(priors, 1)
		span = Span{Low: min(span.Low, population.Low), High: max(span.High, population.High)}
	}
	return span
}

func derivativesAt(nodes []float64) term {
	return func(e *evaluator, sums []float64, a *Answer) { e.addDerivatives(sums, nodes, a) }
}

// maximiser finds one person's estimate.
type maximiser struct {
	*scorer
	objective Objective
	prior     Prior
	person    int
	// unread is nil once the scorer has the person's answers, which a table mostly makes unnecessary.
	unread *Responses
}

func (m *maximiser) readAnswers() {
	if m.unread != nil {
		m.answers = m.unread.Answers(m.person, m.answers)
		m.unread = nil
	}
}

// evaluate returns the objective's sections at some nodes, in the memory of room.
func (m *maximiser) evaluate(room *[]float64, nodes []float64) []float64 {
	m.readAnswers()
	sums := zeros(room, m.objective.sections()*len(nodes))
	return m.finish(m.sumAnswers(sums, derivativesAt(nodes)), nodes)
}

// finish turns the first section of the sums into the objective's gradient.
func (m *maximiser) finish(sums, nodes []float64) []float64 {
	// Below this, the information has underflowed or is clamped, and the weighted likelihood is as good as 0.
	const leastInformation = 1e-200
	n := len(nodes)
	switch m.objective {
	case Posterior:
		precision := 1 / (m.prior.SD * m.prior.SD)
		for q, theta := range nodes {
			sums[q] += (m.prior.Mean - theta) * precision
		}
	case WeightedLikelihood:
		for q, information := range sums[informationSection*n:][:n] {
			if information > leastInformation {
				sums[q] += sums[biasSection*n+q] / (2 * information)
			} else {
				sums[q] = math.NaN()
			}
		}
	}
	return sums
}

// scanAlone places the nodes by the person's own items.
func (m *maximiser) scanAlone() Estimate {
	m.readAnswers()
	m.bends = m.bends[:0]
	concave := m.objective != WeightedLikelihood
	for i := range m.answers {
		m.bends = m.answers[i].appendSharpBends(m.bends)
		concave = concave && !m.answers[i].mayBeGuess()
	}
	span := m.objective.searched(m.bends, []Prior{m.prior})
	switch {
	case !(span.Low < span.High):
		return noEstimate
	case concave: // there is one maximum at most
		m.nodes = span.fill(resize(&m.nodes, kernel.Block))
	default:
		m.nodes = modeRule.nodes(m.nodes, span, m.bends, mostScanNodes(m.bends))
	}
	if m.nodes == nil {
		m.err = errTooManyBends
		return noEstimate
	}
	return m.highest(m.nodes, m.evaluate(&m.sums, m.nodes))
}

// fallsAfter returns the first node from q on after which the gradient falls through zero, or −1.
func fallsAfter(gradient []float64, q int) int {
	for ; q+1 < len(gradient); q++ {
		if gradient[q] > 0 && gradient[q+1] <= 0 {
			return q
		}
	}
	return -1
}

// highest returns the highest of the maxima between the nodes.
func (m *maximiser) highest(nodes, sums []float64) Estimate {
	gradient := sums[:len(nodes)]
	maxima := make([]Estimate, 0, 4)
	for q := fallsAfter(gradient, 0); q >= 0; q = fallsAfter(gradient, q+1) {
		maxima = append(maxima, m.locate(nodes, sums, q))
	}
	fallsAtEnds := m.objective != Likelihood || gradient[0] > 0 && gradient[len(nodes)-1] < 0
	switch {
	case len(maxima) == 0:
		return noEstimate
	case len(maxima) == 1 && fallsAtEnds:
		return maxima[0]
	}
	best, top := noEstimate, math.Inf(-1)
	if m.objective == Likelihood {
		// A maximum must be higher than the likelihood's limits, by more than rounding.
		const rounding = 1e-9
		top = max(m.logDensity(nodes[0]), m.logDensity(nodes[len(nodes)-1])) + rounding
	}
	logWeight := 0.0
	for i, maximum := range maxima {
		if m.objective == WeightedLikelihood && i > 0 {
			logWeight += m.weightGain(nodes, Span{Low: maxima[i-1].Theta, High: maximum.Theta})
		}
		if height := m.logDensity(maximum.Theta) + logWeight; height > top {
			best, top = maximum, height
		}
	}
	return best
}

// locate finds the root after node q by interpolation. Where the nodes are too far apart for that, it lays closer
// ones between the two that enclose the root.
func (m *maximiser) locate(nodes, sums []float64, q int) Estimate {
	const (
		mostRounds = 30
		// On the nodes of a scan, which resolve every item, this roughness puts the root within about 1e-5 logits.
		smoothOnScan = 1e-4
		// Eight nodes alone may have the root at their edge, where errors are a hundred times larger. The same care is
		// taken where nodes are more than a few standard errors apart.
		smoothOnEight, fewErrors = 1e-7, 3
	)
	var closer [kernel.Block]float64
	for round := 0; ; round++ {
		bracket := Span{Low: nodes[q], High: nodes[q+1]}
		gradient := interpolate(nodes, sums, q)
		theta := gradient.root(bracket, 0)
		information := -gradient.at(theta)[1]
		smooth := smoothOnScan
		if errors := bracket.width() * math.Sqrt(information); len(nodes) == kernel.Block || errors > fewErrors {
			smooth = smoothOnEight / max(1, errors)
		}
		settled := information > 0 && gradient.roughness(information) < smooth
		if m.objective == WeightedLikelihood {
			fisher := interpolate(nodes, sums[informationSection*len(nodes):], q)
			information = fisher.at(theta)[0]
			settled = settled && fisher.roughness(information/bracket.width()) < smooth
		}
		estimate := Estimate{Theta: theta, SE: 1 / math.Sqrt(information)}
		if settled || round == mostRounds || m.err != nil || bracket.width() < 1e-12*math.Abs(theta) {
			return estimate
		}
		nodes = bracket.fill(closer[:])
		sums = m.evaluate(&m.logs, nodes)
		if q = fallsAfter(sums[:len(nodes)], 0); q < 0 {
			// Rounding has moved the root just past an end.
			q = 0
			if sums[0] > 0 {
				q = len(nodes) - 2
			}
		}
	}
}

// logDensity returns the log-likelihood, plus the log-prior if the objective has one.
func (m *maximiser) logDensity(theta float64) float64 {
	m.readAnswers()
	nodes := slices.Repeat([]float64{theta}, kernel.Block)
	height := m.sumAnswers(make([]float64, kernel.Block), logLikelihoodAt(nodes))[0]
	if m.objective == Posterior {
		height += m.prior.logNormal(theta)
	}
	return height
}

// weightGain returns how much the logarithm of Warm's weight rises over a range: ∫ J/2I, between each two nodes.
func (m *maximiser) weightGain(nodes []float64, span Span) (gain float64) {
	for q := 1; q < len(nodes); q++ {
		part := Span{Low: max(nodes[q-1], span.Low), High: min(nodes[q], span.High)}
		if part.Low < part.High {
			gain += m.integrateWeight(part, 0)
		}
	}
	return gain
}

// integrateWeight halves a range where J/2I turns sharply, as it does in a gap between the items.
func (m *maximiser) integrateWeight(span Span, depth int) (integral float64) {
	const smooth, mostDepth = 1.0, 20 // the change in J/2I times the width
	nodes := span.legendre()
	sums := m.evaluate(&m.logs, nodes[:])
	lowest, highest := math.Inf(1), math.Inf(-1)
	for q, weight := range legendreWeights {
		if !math.IsNaN(sums[q]) {
			slope := sums[biasSection*kernel.Block+q] / (2 * sums[informationSection*kernel.Block+q])
			integral += weight * span.width() * slope
			lowest = min(lowest, slope)
			highest = max(highest, slope)
		}
	}
	if (highest-lowest)*span.width() <= smooth || depth == mostDepth || m.err != nil {
		return integral
	}
	middle := (span.Low + span.High) / 2
	return m.integrateWeight(Span{Low: span.Low, High: middle}, depth+1) +
		m.integrateWeight(Span{Low: middle, High: span.High}, depth+1)
}
