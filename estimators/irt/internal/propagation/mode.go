package propagation

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// SolveMode makes the normal Laplace's approximation: its mean is the posterior
// mode, and its precision the prior's plus the Fisher information there.
//
// It is Fisher scoring from the posterior mean, or from the higher of two modes. A factor with gradient g and
// information I at z is the site with the precision I and the shift g + I·z.
func (s *Solver[T]) SolveMode(person int, curves Curves) {
	const mostSteps, tolerance = 200, 1e-8
	s.Solve(person, nil, Accuracy{Absolute: 0.01})
	evaluator := itemmodel.Evaluator{Nodes: make([]float64, kernel.Block)}
	start := 1.0
	if s.guessing && s.sectionDeparts() {
		start = s.section.highest()
	}
	at := make([]float64, len(s.factors))
	for i, t := range s.tilts {
		at[i] = t.offset + start*(t.mean-t.offset)
	}
	share := 1.0
	previous := math.Inf(1)
	for range mostSteps {
		clear(s.sites)
		for _, cell := range s.layout.Data.Answers[person] {
			axis := s.layout.AxisOf[cell.Item()]
			i, _ := s.factorOn(axis)
			radius := s.grid.radiuses[axis]
			evaluator.Nodes[0] = s.grid.centres[axis] + radius*at[i]
			gradients := evaluator.Gradients(curves(cell.Item()))
			information := 0.0
			for score := range gradients.Len() {
				information += evaluator.P.Row(score)[0] * math.Pow(radius*gradients.Row(score)[0], 2)
			}
			s.sites[i].precision += information
			s.sites[i].shift += radius*gradients.Row(cell.Score())[0] + information*at[i]
		}
		s.combine(s.prior)
		longest := 0.0
		for i, t := range s.tilts {
			longest = max(longest, math.Abs(t.mean-at[i])/math.Sqrt(t.variance))
		}
		if longest < tolerance {
			return
		}
		// The expected information can be less than half the observed, and whole steps then swing to and fro.
		if longest > 0.9*previous {
			share = max(share/2, 0.1)
		}
		previous = longest
		for i, t := range s.tilts {
			at[i] += share * (t.mean - at[i])
		}
	}
}
