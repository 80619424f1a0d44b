package calibrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
)

// without returns the bank less some items, so that an answer to one of them
// is not judged by a posterior that it has helped to make.
func without(bank *cdm.Model, redo []response.ID) (*cdm.Model, error) {
	ids := bank.Catalog().IDs
	listed := response.NewIndex(ids)
	absent := slices.DeleteFunc(slices.Clone(redo), func(id response.ID) bool { return listed.Find(id) >= 0 })
	if len(absent) > 0 {
		return nil, fmt.Errorf("redo= names items that the model lacks: %s; it has %s, and new items need no redo=",
			response.Sample(absent), response.Sample(ids))
	}
	dropped := response.NewIndex(redo)
	if !slices.ContainsFunc(bank.Catalog().Usable(), func(item int) bool { return dropped.Find(ids[item]) < 0 }) {
		return nil, errors.New("redo= names every item of the model, which leaves none to measure the persons by; " +
			"name fewer, or fit the bank again")
	}
	return bank.Drop(redo)
}

// grow returns the bank with new attributes and with the items that could be
// calibrated, each in the place of its namesake or else at the end.
func grow(bank *cdm.Model, calibrated []cdm.Item, added []cdm.Attribute, reading response.Reading) (*cdm.Model, error) {
	items := slices.DeleteFunc(slices.Clone(calibrated), func(it cdm.Item) bool { return it.Attributes == nil })
	ids := bank.Catalog().IDs
	listed := response.NewIndex(ids)
	for i := range items {
		// The bank's id keeps its type: 7 stays 7 where the source has '7'.
		if at := listed.Find(items[i].ID); at >= 0 {
			items[i].ID = ids[at]
		}
	}
	wider, err := bank.WithAttributes(added)
	if err != nil {
		return nil, err
	}
	grown, err := wider.Replace(items...)
	if err != nil {
		return nil, err
	}
	grown.Reading = bank.Reading.With(reading)
	return grown, nil
}

// kindOf returns the kind that all the bank's items have, and G-DINA for a mixed bank.
func kindOf(bank *cdm.Model) cdm.Kind {
	if slices.ContainsFunc(bank.Items, func(it cdm.Item) bool { return it.Kind != bank.Items[0].Kind }) {
		return cdm.GDINA
	}
	return bank.Items[0].Kind
}

// linkOf returns the link of the bank's saturated items, if it has any.
func linkOf(bank *cdm.Model) cdm.Link {
	if i := slices.IndexFunc(bank.Items, func(it cdm.Item) bool { return it.Kind == cdm.GDINA }); i >= 0 {
		return bank.Items[i].Link
	}
	return cdm.Identity
}
