package model

import "github.com/psyql/psyql/estimators/work"

// Differentiable is a [Space] that knows how its tables move with the model's
// parameters. Only the span of the derivatives matters, so some may be redundant.
// The argument of see is valid during the call.
type Differentiable interface {
	Space
	// ItemDerivatives shows ∂P/∂parameter, with a row for each score, for each
	// parameter of an item. Shared names a parameter that other items have too, or is empty.
	ItemDerivatives(item int, see func(shared string, derivative Table))
	// PopulationDerivatives shows ∂share/∂parameter at each point, for each parameter of a group.
	PopulationDerivatives(group int, see func(derivative []float64))
}

// Quadrature is a model that can lay its whole population on about so many
// points, though a person's posterior would take far more.
type Quadrature interface {
	Quadrature(job *work.Job, matched *Matched, points int) (Space, error)
}
