// Package itemmodel holds the item response models. Each is one file that
// registers a [Model]; other code asks about a model's traits, never its name.
//
// An item is a [Curve]: a model and its parameters in slope–intercept form on
// the logit scale. A [Reported] is the same item as users see it.
package itemmodel

import (
	"cmp"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Sharing says whose a parameter is.
type Sharing uint8

// The ways in which items hold a parameter.
const (
	Own    Sharing = iota // estimated for each item
	Shared                // estimated once for all items of a model with the same categories
	Fixed                 // not estimated
)

// Model is a family of item curves. Its parameters stand in this order: the
// slopes, the intercepts, the offsets of the steps, and the guessing parameter.
type Model struct {
	// Name is the value of model= and of the column model.
	Name string
	// Slope says whether items have their own slopes. A fixed slope is reported as a = 1.
	Slope Sharing
	// Polytomous models take any number of categories; the others take two.
	Polytomous bool
	// Nominal models have unordered categories, and a slope for each but the first.
	Nominal bool
	// SharedSteps models have one intercept, and offsets of the steps from it that items share.
	SharedSteps bool
	// OrderedIntercepts must fall from each step to the next.
	OrderedIntercepts bool
	// Guessing models have a lower asymptote.
	Guessing bool
	// Canonical models are exponential families in their parameters, so that
	// the expected information is also the observed one.
	Canonical bool
	// Stretched names the model that a fixed slope turns into on a scale with another unit.
	Stretched string

	position int // in lists of the models
	formula  formula
}

// formula is the mathematics of a model. Tables have a column for each node.
type formula interface {
	// probabilities sets a row of p for each category.
	probabilities(c Curve, nodes []float64, p engine.Table)
	// scores sets s as [Curve.Scores] describes.
	scores(c Curve, p, s engine.Table)
	// start sets all but the slopes so that a standard normal population gives
	// about these positive counts of each category. It may change nominal slopes.
	start(c Curve, counts []float64)
	// report and read convert to and from the figures that users see.
	report(c Curve) Reported
	read(r Reported, c Curve)
}

var registry []*Model

func register(m Model) *Model {
	registry = append(registry, &m)
	slices.SortFunc(registry, func(a, b *Model) int { return cmp.Compare(a.position, b.position) })
	return &m
}

// All lists the models, the default first. The caller must not change the list.
func All() []*Model { return registry }

// Names lists the models' names, the default first.
func Names() []string {
	names := make([]string, len(registry))
	for i, m := range registry {
		names[i] = m.Name
	}
	return names
}

// Find returns the model of that name, or nil.
func Find(name string) *Model {
	for _, m := range registry {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// Slopes returns the number of slopes of an item with steps + 1 categories.
func (m *Model) Slopes(steps int) int {
	if m.Nominal {
		return steps
	}
	return 1
}

// Intercepts returns the number of intercepts of an item with steps + 1 categories.
func (m *Model) Intercepts(steps int) int {
	if m.SharedSteps {
		return 1
	}
	return steps
}

// Size returns the number of parameters of an item with steps + 1 categories.
func (m *Model) Size(steps int) int {
	if m.Guessing {
		return m.Slopes(steps) + steps + 1
	}
	return m.Slopes(steps) + steps
}
