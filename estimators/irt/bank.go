package irt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Bank is all that scoring needs: items on one scale, and the persons and raters that go with them.
type Bank struct {
	// Population is the cohort on which the bank was last fitted. It names the dimensions, if there are several.
	Population Population
	// Norm is the prior by which individuals are scored. If it is left zero, it is Population with its groups pooled.
	Norm   Distribution
	Raters []Rater
	Items  []Item
}

// Rater is one who gives scores. An item that they rate has its curve at θ − Severity.
type Rater struct {
	ID       response.ID    `json:"rater"`
	N        *int           `json:"n"`
	Severity model.Number   `json:"severity"`
	SE       model.Number   `json:"se"`
	Infit    model.Number   `json:"infit"`
	Outfit   model.Number   `json:"outfit"`
	Flags    response.Flags `json:"flags"`
}

// NewRater returns a rater of whom every figure is still unknown.
func NewRater(id response.ID) Rater {
	unknown := model.Unknown
	return Rater{ID: id, Severity: unknown, SE: unknown, Infit: unknown, Outfit: unknown}
}

// Multidimensional reports whether the population and the items name dimensions.
func (b *Bank) Multidimensional() bool { return b.Population.Dimensions != nil }

// complete checks that the parts of a bank agree, and works out the norm if there is none.
func (b *Bank) complete() error {
	if err := b.Population.complete(); err != nil {
		return err
	}
	if b.Norm.isZero() {
		b.Norm = b.Population.Pooled()
	}
	if err := b.Norm.complete(); err != nil {
		return fmt.Errorf("norm: %w", err)
	}
	if !b.Norm.sameDimensions(b.Population.Distribution) {
		return errors.New("the norm and the population have different dimensions")
	}
	if err := b.checkLoadings(); err != nil {
		return err
	}
	return b.checkRaters()
}

func (b *Bank) checkLoadings() error {
	dimensions := b.Population.DimensionIndex()
	for i := range b.Items {
		item := &b.Items[i]
		if len(dimensions) > 0 && len(item.Loadings) == 0 && item.HasParameters() {
			return fmt.Errorf("item %s has no dimension, and the model has %d", item.ID, len(dimensions))
		}
		for _, loading := range item.Loadings {
			if _, known := dimensions[loading.Dimension]; !known {
				return fmt.Errorf("item %s measures dimension %q, which the population lacks", item.ID,
					loading.Dimension)
			}
		}
	}
	return nil
}

func (b *Bank) checkRaters() error {
	index := b.raterIndex()
	for r, rater := range b.Raters {
		switch {
		case rater.ID.Kind == response.None:
			return fmt.Errorf("rater number %d has no id", r+1)
		case index.Find(rater.ID) != r:
			return fmt.Errorf("rater %s appears twice; keep one", rater.ID)
		case outOfRange(rater.Severity) && !rater.Flags.Has(response.NoResponses):
			return fmt.Errorf("rater %s: severity is %v; give a number of logits", rater.ID, rater.Severity)
		}
	}
	return nil
}

func (b *Bank) raterIndex() response.Index {
	index := make(response.Index, len(b.Raters))
	for r, rater := range b.Raters {
		index[rater.ID.Key()] = r
	}
	return index
}

func (b *Bank) itemIDs() []response.ID {
	ids := make([]response.ID, len(b.Items))
	for i := range b.Items {
		ids[i] = b.Items[i].ID
	}
	return ids
}

func (b *Bank) itemIndex() response.Index { return response.NewIndex(b.itemIDs()) }

// clone returns a bank whose lists of items and raters can be edited.
func (b *Bank) clone() Bank {
	edited := *b
	edited.Items = slices.Clone(b.Items)
	edited.Raters = slices.Clone(b.Raters)
	return edited
}
