package irt

import (
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/irt/internal/scoring"
)

// Logistic is a 0/1 item given by its parameters alone.
type Logistic struct{ slope, intercept, guessing float64 }

// NewLogistic checks an item's parameters.
func NewLogistic(a, b, c, scale float64) (Logistic, error) {
	if !(math.Abs(a) < largest && math.Abs(b) < largest && 0 <= c && c < 1 && 0 < scale && scale < largest) {
		return Logistic{}, fmt.Errorf("a is %v, b is %v, c is %v and scale is %v; "+
			"a and b must be below %g in size, c from 0 to below 1, and scale above 0", a, b, c, scale, largest)
	}
	return Logistic{slope: scale * a, intercept: -scale * a * b, guessing: c}, nil
}

// At returns the chance of a right answer, P = c + (1 − c)·σ, and the Fisher information, P′²/(P·(1 − P)).
func (l Logistic) At(theta float64) (p, information float64) {
	// Beyond this logit the odds would overflow.
	const saturated = 600
	odds := math.Exp(min(max(-l.slope*theta-l.intercept, -saturated), saturated))
	sigma := 1 / (1 + odds)
	known := (1 - l.guessing) * sigma
	p = l.guessing + known
	return p, l.slope * l.slope * sigma * (odds * sigma) * (known / p)
}

// Running is one person's EAP estimate while 0/1 answers come and go.
type Running struct {
	estimate *scoring.Running
	// given says of each place, the oldest first, whether it has an answer.
	given []bool
}

// NewRunning starts an estimate in a normal population, with room for some answers.
func NewRunning(mean, sd float64, room int) (*Running, error) {
	population := Normal(mean, sd)
	return &Running{estimate: scoring.NewRunning(population.prior(), room)}, population.checkMoments()
}

// Answer adds an answer.
func (r *Running) Answer(item Logistic, right bool) {
	answer := scoring.Answer{Item: scoring.Binary(item.slope, item.intercept, item.guessing)}
	if right {
		answer.Score = 1
	}
	r.estimate.Add(answer)
	r.given = append(r.given, true)
}

// Skip adds a place with no answer, which [Running.Forget] counts.
func (r *Running) Skip() { r.given = append(r.given, false) }

// Forget takes out the oldest place.
func (r *Running) Forget() {
	if r.given[0] {
		r.estimate.DropOldest()
	}
	r.given = r.given[1:]
}

// Estimate returns the posterior mean and SD, which are unknown with no answer. Every few milliseconds of work it
// calls stop, whose error ends it.
func (r *Running) Estimate(stop func() error) (Ability, error) {
	estimate, err := r.estimate.Estimate(stop)
	return abilityOf(estimate), err
}
