package itemmodel

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestTwoParameterLogsFollowTheFormula(t *testing.T) {
	e := Evaluator{Nodes: floats.Span(make([]float64, 16), -6, 6)}
	s := Spread{AA: 0.1, AD: -0.05, DD: 0.3}
	for _, curve := range []struct{ a, d float64 }{{1.2, -0.4}, {-MostSlope, MostIntercept}, {0, 0}} {
		e.TwoParameterLogs(curve.a, curve.d, s)
		for q, theta := range e.Nodes {
			logit := curve.a*theta + curve.d
			logs := []float64{-math.Log1p(math.Exp(logit)), -math.Log1p(math.Exp(-logit))}
			cost := (s.AA*theta*theta + 2*s.AD*theta + s.DD) * math.Exp(logs[0]+logs[1]) / 2
			for score, log := range logs {
				if got := e.P.Row(score)[q]; !(math.Abs(got-(log-cost)) < 1e-9) {
					t.Errorf("%v, score %d at %v: got %v, want %v", curve, score, theta, got, log-cost)
				}
			}
		}
	}
}
