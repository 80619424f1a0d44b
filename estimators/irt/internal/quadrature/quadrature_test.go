package quadrature

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/work"
)

const gridNodes = 96

func standardNormal(nodes, logP []float64) {
	for q, theta := range nodes {
		logP[q] = -theta * theta / 2
	}
	floats.AddConst(-floats.LogSumExp(logP), logP)
}

// exact holds what an E step should give, from each answer's own curve at its rater's shifted nodes.
type exact struct {
	loglik float64
	// items and raters hold the gradient in each item's linear predictor, and in each severity.
	items, raters []float64
}

func bruteForce(truth scenario.Truth, sample scenario.Sample) exact {
	want := exact{items: make([]float64, len(truth.Curves)), raters: make([]float64, len(truth.Severities))}
	e := itemmodel.Evaluator{Nodes: floats.Span(make([]float64, gridNodes), -6, 6)}
	for person, answers := range sample.Answers {
		posterior := make([]float64, gridNodes)
		standardNormal(e.Nodes, posterior)
		var gradients [][]float64
		for i, cell := range answers {
			c := truth.Curves[cell.Item()].Clone()
			if sample.RatedBy != nil {
				c.Substitute(-truth.Severities[sample.RatedBy[person][i]], 1)
			}
			gradients = append(gradients, append([]float64(nil), e.Gradients(c).Row(cell.Score())...))
			e.P.Log()
			floats.Add(posterior, e.P.Row(cell.Score()))
		}
		total := floats.LogSumExp(posterior)
		want.loglik += total
		for q := range posterior {
			posterior[q] = math.Exp(posterior[q] - total)
		}
		for i, cell := range answers {
			mean := floats.Dot(posterior, gradients[i])
			want.items[cell.Item()] += mean
			if sample.RatedBy != nil {
				want.raters[sample.RatedBy[person][i]] -= mean
			}
		}
	}
	return want
}

func integrate(t *testing.T, truth scenario.Truth, sample scenario.Sample, thin bool) (got exact) {
	categories := make([]int, len(truth.Curves))
	for item, c := range truth.Curves {
		categories[item] = c.Steps + 1
	}
	g, err := New(work.New(t.Context()), sample.Data, categories, engine.Control{}, thin)
	if err == nil {
		err = g.Lay(-6, 6, gridNodes, Demands{Slope: 1.5 * math.Sqrt(float64(categories[0]-1)), Severity: 1.5})
	}
	if err != nil {
		t.Fatal(err)
	}
	standardNormal(g.Nodes, g.GroupLogP.Row(0))
	copy(g.Severities, truth.Severities)
	e := itemmodel.Evaluator{Nodes: g.ItemNodes}
	for item, c := range truth.Curves {
		g.SetItem(item, e.LogProbabilities(c, itemmodel.Spread{}))
	}
	got.loglik, err = g.Expect()
	if err != nil {
		t.Fatal(err)
	}
	for item, c := range truth.Curves {
		got.items = append(got.items, floats.Dot(e.Gradients(c).Values, g.Counts(item).Values))
	}
	for _, rater := range g.Raters {
		got.raters = append(got.raters, rater.Gradient)
	}
	return got
}

// Errors are for each answer, whose score has an SD of about 0.5.
func TestEveryRouteMatchesBruteForce(t *testing.T) {
	for _, m := range itemmodel.All() {
		for name, route := range map[string]struct {
			raters         int
			thin           bool
			loglik, scores float64
		}{
			"direct":    {loglik: 1e-6, scores: 1e-5},
			"chebyshev": {thin: true, loglik: 1e-4, scores: 2e-3},
			"shifted":   {raters: 5, loglik: 1e-4, scores: 1e-4},
		} {
			s := scenario.Scenario{
				Model:      m,
				Items:      12,
				Persons:    60,
				Raters:     route.raters,
				RatersEach: min(route.raters, 2),
			}
			truth, sample := s.Draw(1)
			got := integrate(t, truth, sample, route.thin)
			want := bruteForce(truth, sample)
			answers := float64(sample.Cells)
			loglik := math.Abs(got.loglik-want.loglik) / answers
			items := floats.Distance(got.items, want.items, math.Inf(1)) * float64(s.Items) / answers
			raters := floats.Distance(got.raters, want.raters, math.Inf(1)) * float64(s.Raters) / answers
			if !(loglik < route.loglik && items < route.scores && raters < route.scores) {
				t.Errorf("%s, %s: off by %.1g in the log-likelihood, %.1g for an item and %.1g for a rater",
					m.Name, name, loglik, items, raters)
			}
		}
	}
}
