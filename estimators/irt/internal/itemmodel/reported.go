package itemmodel

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

// Reported is an item as users see it, but with slopes on the logit scale:
// A is scale·a. A figure that the model does not have is NaN or nil.
type Reported struct {
	A, B, C float64
	// Steps holds an ordered polytomous item's thresholds on the scale of θ; B is their mean.
	Steps []float64
	// Slopes and Intercepts hold a nominal item's figures for every category, in place of A and B.
	Slopes, Intercepts []float64
}

// Report returns the figures that users see.
func (c Curve) Report() Reported { return c.Model.formula.report(c) }

// Curve returns the curve that has the reported figures, which must pass [Model.Check].
func (m *Model) Curve(r Reported) Curve {
	c := m.NewCurve(m.steps(r))
	m.formula.read(r, c)
	return c
}

func (m *Model) steps(r Reported) int {
	switch {
	case m.Nominal:
		return len(r.Slopes) - 1
	case m.Polytomous:
		return len(r.Steps)
	}
	return 1
}

// Check fails if the figures are not those of an item of this model. It does not look at their size.
func (m *Model) Check(r Reported) error {
	ordered := m.Polytomous && !m.Nominal
	switch {
	case m.Nominal && (len(r.Slopes) < 2 || len(r.Slopes) != len(r.Intercepts)):
		return fmt.Errorf("model %s needs a slope and an intercept for each of two or more categories", m.Name)
	case ordered != (len(r.Steps) > 0):
		return fmt.Errorf("model %s does not go with %d steps; only the models for ordered scores have them",
			m.Name, len(r.Steps))
	case m.Guessing && !(0 <= r.C && r.C < 1):
		return fmt.Errorf("c is %v and must be from 0 to below 1", r.C)
	case !m.Guessing && !math.IsNaN(r.C) && r.C != 0:
		return fmt.Errorf("c is %v, but only model %s has one", r.C, ThreePL.Name)
	}
	for k := 1; m.OrderedIntercepts && k < len(r.Steps); k++ {
		if r.A*(r.Steps[k]-r.Steps[k-1]) <= 0 {
			return fmt.Errorf("the steps %v of a graded item must rise (or fall, if a is negative)", r.Steps)
		}
	}
	return nil
}

// leastReportedSlope keeps a difficulty finite where the slope is zero.
const leastReportedSlope = 1e-6

func reportedSlope(a float64) float64 { return math.Copysign(max(math.Abs(a), leastReportedSlope), a) }

// reportSteps gives the thresholds bₖ = −dₖ/a of steps whose logits are a·θ + dₖ.
func reportSteps(slope float64, intercepts []float64) Reported {
	r := Reported{A: reportedSlope(slope), C: math.NaN(), Steps: make([]float64, len(intercepts))}
	for k, d := range intercepts {
		r.Steps[k] = -d / r.A
	}
	r.B = stat.Mean(r.Steps, nil)
	return r
}

// stepwise converts the models that have one slope and an intercept for each step.
type stepwise struct{}

func (stepwise) report(c Curve) Reported { return reportSteps(c.Slope(), c.Intercepts()) }

func (stepwise) read(r Reported, c Curve) {
	c.Parameters[0] = r.A
	for k, b := range r.Steps {
		c.Intercepts()[k] = -r.A * b
	}
}
