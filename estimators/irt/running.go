package irt

import (
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
)

// Running is one person's EAP estimate while 0/1 answers come and go. It keeps
// the log-posterior on a grid, which it lays again when the answers outgrow it.
type Running struct {
	population []Distribution
	answers    []runningAnswer // the oldest first
	summed     int             // how many of them the log-posterior has
	given      int
	precision  float64 // a bound on the posterior's: 1/σ² + Σa²/4
	reach      float64

	nodes, logPosterior, right, wrong, weights []float64
}

type runningAnswer struct {
	Logistic
	sign float64 // +1 right, −1 wrong, 0 not given
}

// NewRunning starts an estimate in a normal population, with room for some answers.
func NewRunning(mean, sd float64, room int) (*Running, error) {
	population := Normal(mean, sd)
	return &Running{
		population: []Distribution{population.Distribution}, answers: make([]runningAnswer, 0, room), precision: 1 / (sd * sd), reach: gridReach,
	}, population.complete()
}

// Answer adds an answer.
func (r *Running) Answer(item Logistic, right bool) {
	answer := runningAnswer{item, -1}
	if right {
		answer.sign = 1
	}
	r.answers, r.given, r.precision = append(r.answers, answer), r.given+1, r.precision+r.mostInformation(item)
}

// Skip adds a place with no answer, which [Running.Forget] counts.
func (r *Running) Skip() { r.answers = append(r.answers, runningAnswer{}) }

// Forget takes out the oldest answer.
func (r *Running) Forget() {
	oldest := r.answers[0]
	if r.answers = r.answers[1:]; r.summed > 0 {
		r.summed--
		r.sum(oldest, -1)
	}
	if oldest.sign != 0 {
		r.given, r.precision = r.given-1, r.precision-r.mostInformation(oldest.Logistic)
	}
}

func (r *Running) mostInformation(item Logistic) float64 {
	return peakInformation(item.slope, float64(r.population[0].SD))
}

func (r *Running) sum(answer runningAnswer, weight float64) {
	signs := r.right
	if answer.sign < 0 {
		signs = r.wrong
	}
	kernel.Double.LogChance(r.logPosterior, r.nodes, signs, answer.slope, answer.intercept, answer.floor, weight*math.Abs(answer.sign))
}

// Estimate returns the posterior mean and SD, which are unknown with no answer.
// Every few milliseconds of work it calls stop, whose error ends it.
func (r *Running) Estimate(stop func() error) (Ability, error) {
	const nodesBetweenStops = 1 << 21
	for r.given > 0 {
		spacing := mostSpacing / math.Sqrt(r.precision)
		if r.nodes == nil || r.nodes[1]-r.nodes[0] > spacing {
			if err := r.layGrid(spacing); err != nil {
				return Ability{}, err
			}
		}
		for nodes := 0; r.summed < len(r.answers); r.summed++ {
			if nodes += len(r.nodes); nodes > nodesBetweenStops {
				if err := stop(); err != nil {
					return Ability{}, err
				}
				nodes = 0
			}
			r.sum(r.answers[r.summed], 1)
		}
		const leastFall = 9 // from the mode to either end of the grid
		top := kernel.Double.Sum(r.weights, r.logPosterior, parameterRows[:1])
		if max(r.weights[0], r.weights[len(r.weights)-1]) < top-leastFall {
			return r.moments(top), nil
		}
		r.reach, r.nodes = 1.5*r.reach, nil
	}
	return Ability{model.Unknown, model.Unknown}, nil
}

func (r *Running) layGrid(spacing float64) error {
	const mostNodes = 1 << 20
	span, sd := covering(r.population, r.reach)
	// A window grows, so each new grid has room to spare.
	count := max((span.high-span.low)/spacing+1, 1.5*float64(len(r.nodes)), 3*kernel.Block)
	if count > mostNodes {
		return fmt.Errorf("these answers need a grid of %.0f points and the limit is %d; give the pop_mean and pop_sd of the items' scale", count, mostNodes)
	}
	n := kernel.Pad(int(math.Ceil(count)))
	room := make([]float64, 4*n)
	r.nodes, r.logPosterior, r.right, r.wrong, r.weights, r.summed = span.nodes(n), room[:n], room[n:2*n], room[2*n:3*n], room[3*n:], 0
	for q, theta := range r.nodes {
		z := (theta - float64(r.population[0].Mean)) / sd
		r.logPosterior[q], r.right[q], r.wrong[q] = -z*z/2, 1, -1
	}
	return nil
}

func (r *Running) moments(top float64) Ability {
	total, _ := kernel.Double.Exp(r.weights, top, -36, make([]uint32, len(r.nodes)/kernel.Block))
	centre, means := r.nodes[len(r.nodes)/2], [2]float64{}
	for q, theta := range r.nodes {
		means[0], means[1] = means[0]+r.weights[q]*(theta-centre), means[1]+r.weights[q]*(theta-centre)*(theta-centre)
	}
	return fromMoments(centre, []float64{means[0] / total, means[1] / total})
}
