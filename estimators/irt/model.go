// Package irt fits, links and scores item response models.
package irt

import (
	"fmt"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Model is a checked [Bank] and the record of the fit that made it. It is not changed by use: each edit returns a
// new Model.
type Model struct {
	model.Summary
	// RHat and ESS are the worst split R-hat and effective sample size of a fit by MCMC.
	RHat, ESS *model.Number
	// Link is the line by which [Link] put the model on its scale, or nil.
	Link *Line
	Bank

	catalog *model.Catalog
	// curves is parallel to Items.
	curves []itemmodel.Curve
}

// NewModel checks some items and their population, and returns them as a model. Its norm is that population, with
// all groups pooled.
func NewModel(items []Item, population Population) (*Model, error) {
	return FromBank(Bank{Population: population, Items: items})
}

// FromBank checks a bank and returns it as a model with no record of a fit. The model takes over the bank's slices.
func FromBank(bank Bank) (*Model, error) {
	m := &Model{Bank: bank}
	if err := m.prepare(); err != nil {
		return nil, err
	}
	m.Summary = m.impliedSummary()
	return m, nil
}

// prepare checks the bank, works out what follows from its free parameters, and indexes its items.
func (m *Model) prepare() (err error) {
	if err := m.complete(); err != nil {
		return err
	}
	ids := make([]response.ID, len(m.Items))
	categories := make([]int, len(m.Items))
	m.curves = make([]itemmodel.Curve, len(m.Items))
	for i := range m.Items {
		item := &m.Items[i]
		if err := item.check(); err != nil {
			return fmt.Errorf("item %s: %w", item.ID, err)
		}
		ids[i] = item.ID
		if item.HasParameters() {
			item.Derive()
			m.curves[i] = item.itemCurve()
			categories[i] = item.Categories()
		}
	}
	if m.catalog, err = model.NewCatalog(ids, categories); err != nil {
		return err
	}
	m.describeItems()
	return nil
}

// describeItems gives the catalog each item's status and dimensions.
func (m *Model) describeItems() {
	for i := range m.Items {
		m.catalog.Status[i].Flags = m.Items[i].Flags
		if n := m.Items[i].N; n != nil {
			m.catalog.Status[i].Answers = *n
		}
	}
	if !m.Multidimensional() {
		return
	}
	m.catalog.Dimensions = nil
	for _, dimension := range m.Population.Dimensions {
		m.catalog.Dimensions = append(m.catalog.Dimensions, dimension.Name)
	}
	index := m.Population.DimensionIndex()
	m.catalog.Measures = make([][]int, len(m.Items))
	for i := range m.Items {
		for _, loading := range m.Items[i].Loadings {
			m.catalog.Measures[i] = append(m.catalog.Measures[i], index[loading.Dimension])
		}
	}
}

// impliedSummary returns what the bank alone says of the model.
func (m *Model) impliedSummary() model.Summary {
	return model.NewSummary(model.IRT, m.models().String(), len(m.Items), m.countParameters())
}

// models names the most general kind of item among those scored 0/1, and among those with more scores.
func (m *Model) models() (names Models) {
	// A model is more general if it has more parameters of its own, or else if its slope is not fixed.
	generality := func(kind Kind) int {
		itemModel := itemmodel.Find(string(kind))
		if itemModel == nil {
			return -1
		}
		const someSteps = 3
		return 3*itemModel.NewCurve(someSteps).OwnParameters() + int(itemmodel.Fixed-itemModel.Slope)
	}
	for i := range m.Items {
		kind := m.Items[i].Kind
		if i > 0 && kind == m.Items[i-1].Kind {
			continue
		}
		name := &names.Binary
		if m.Items[i].itemModel().Polytomous {
			name = &names.Polytomous
		}
		if generality(kind) > generality(*name) {
			*name = kind
		}
	}
	return names
}

// countParameters returns the number of free parameters in a bank that does not come with a fit's own count.
func (m *Model) countParameters() (n int) {
	sharedSlope := false
	ratingScales := map[int]bool{} // by their numbers of steps
	for i, curve := range m.curves {
		if curve.Model == nil {
			continue
		}
		n += m.Parameters(i)
		sharedSlope = sharedSlope || curve.Model.Slope != itemmodel.Own
		if curve.Model.SharedSteps && !ratingScales[curve.Steps] {
			ratingScales[curve.Steps] = true
			n += curve.Steps - 1
		}
	}
	if sharedSlope {
		n++ // the population's SD, or the common slope
	}
	return n + max(0, len(m.Raters)-1)
}

// Parameters returns how many parameters an item has to itself.
func (m *Model) Parameters(item int) int {
	curve := m.curves[item]
	if curve.Model == nil || curve.Model.Slope != itemmodel.Own {
		return curve.OwnParameters()
	}
	return curve.OwnParameters() + max(0, len(m.Items[item].Loadings)-1)
}

// Catalog lists the items.
func (m *Model) Catalog() *model.Catalog { return m.catalog }

// WithPopulation returns the same items with another population, which also becomes their norm.
func (m *Model) WithPopulation(p Population) (*Model, error) {
	changed := *m
	changed.Population = p
	changed.Norm = Distribution{}
	return &changed, changed.complete()
}

// WithNorm returns the same items and population with another norm.
func (m *Model) WithNorm(norm Distribution) (*Model, error) {
	changed := *m
	changed.Norm = norm
	return &changed, changed.complete()
}

// ByNorm returns the model by which individuals are scored: its one population is the norm, so that the same answers
// get the same score in every cohort and group.
func (m *Model) ByNorm() *Model {
	changed := *m
	changed.Population = Population{Distribution: m.Norm, Assumed: m.Population.Assumed}
	return &changed
}
