// Package irt fits, links and scores unidimensional item response models.
package irt

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Model is a bank of items and the population that takes them.
type Model struct {
	model.Summary
	// RHat and ESS are the worst split R-hat and effective sample size of a fit by MCMC.
	RHat       *model.Number `json:"rhat,omitempty"`
	ESS        *model.Number `json:"ess,omitempty"`
	Population Population    `json:"population"`
	Items      []Item        `json:"items"`

	catalog *model.Catalog
	curves  []curve
	// steepest is the largest slope on the logit scale.
	steepest float64
}

// NewModel checks a bank of items and returns it as a model.
func NewModel(items []Item, population Population) (*Model, error) {
	m := &Model{Population: population, Items: items}
	if err := m.prepare(); err != nil {
		return nil, err
	}
	var (
		binary, polytomous Kind
		parameters         int
	)
	for i, item := range items {
		// The name is that of the most general kind of each sort.
		if item.Kind.Polytomous() && (polytomous == "" || polytomous == PCM) {
			polytomous = item.Kind
		} else if !item.Kind.Polytomous() && (binary == "" || !binary.ownSlope() || item.Kind == ThreePL) {
			binary = item.Kind
		}
		parameters += m.Parameters(i)
	}
	if binary == Rasch || binary == OnePL || polytomous == PCM {
		parameters++ // the population's SD, or the common slope
	}
	m.Summary = model.NewSummary(model.IRT, Models{binary, polytomous}.String(), len(items), parameters)
	return m, nil
}

// Parse reads a model's JSON.
func Parse(text []byte) (*Model, error) {
	m := &Model{}
	err := json.Unmarshal(text, m)
	if err == nil {
		err = m.prepare()
	}
	if err != nil {
		return nil, model.Damaged(err)
	}
	return m, nil
}

func (m *Model) prepare() (err error) {
	ids, categories := make([]response.ID, len(m.Items)), make([]int, len(m.Items))
	m.curves = make([]curve, len(m.Items))
	for i := range m.Items {
		item := &m.Items[i]
		if err := item.check(); err != nil {
			return fmt.Errorf("item %s: %w", item.ID, err)
		}
		if !item.B.Known() && len(item.Steps) > 0 {
			item.Derive()
		}
		if ids[i] = item.ID; item.B.Known() || item.Steps != nil {
			m.curves[i] = item.curve(0, 1)
			categories[i], m.steepest = m.curves[i].steps+1, max(m.steepest, math.Abs(m.curves[i].slope()))
		}
	}
	if m.catalog, err = model.NewCatalog(ids, categories); err != nil {
		return err
	}
	return m.Population.check()
}

// Parameters returns how many parameters an item has to itself.
func (m *Model) Parameters(item int) int {
	n := len(m.curves[item].parameters)
	if m.Items[item].Kind.ownSlope() {
		return n
	}
	return max(0, n-1)
}

// Catalog lists the items.
func (m *Model) Catalog() *model.Catalog { return m.catalog }

// WithPopulation returns the same items with another population.
func (m *Model) WithPopulation(p Population) (*Model, error) {
	changed := *m
	changed.Population = p
	return &changed, p.check()
}
