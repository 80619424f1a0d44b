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
	if len(redo) == 0 {
		return bank, nil
	}
	listed, dropped := response.NewIndex(bank.Catalog().IDs), response.NewIndex(redo)
	if absent := slices.DeleteFunc(slices.Clone(redo), func(id response.ID) bool { return listed.Find(id) >= 0 }); len(absent) > 0 {
		return nil, fmt.Errorf("redo= names items that the model lacks: %s; it has %s, and new items need no redo=", response.Sample(absent), response.Sample(bank.Catalog().IDs))
	}
	if !slices.ContainsFunc(bank.Catalog().Usable(), func(i int) bool { return dropped.Find(bank.Items[i].ID) < 0 }) {
		return nil, errors.New("redo= names every item of the model, which leaves none to measure the persons by; name fewer, or fit the bank again")
	}
	return cdm.NewModel(slices.DeleteFunc(slices.Clone(bank.Items), func(it cdm.Item) bool { return dropped.Find(it.ID) >= 0 }), bank.Population)
}

// with returns the bank with the calibrated items, each in the place of its namesake or else at the end.
func with(bank *cdm.Model, calibrated []cdm.Item) (*cdm.Model, error) {
	items, listed := slices.Clone(bank.Items), response.NewIndex(bank.Catalog().IDs)
	for _, it := range calibrated {
		switch i := listed.Find(it.ID); {
		case it.Attributes == nil:
		case i >= 0:
			it.ID = items[i].ID
			items[i] = it
		default:
			items = append(items, it)
		}
	}
	grown, err := cdm.NewModel(items, bank.Population)
	if err != nil {
		return nil, err
	}
	// What the bank counts beyond its items is its population's.
	grown.NParameters += bank.NParameters
	for _, item := range bank.Catalog().Usable() {
		grown.NParameters -= bank.Parameters(item)
	}
	return grown, nil
}

// linkOf returns the link of the bank's saturated items, if it has any.
func linkOf(bank *cdm.Model) cdm.Link {
	if i := slices.IndexFunc(bank.Items, func(it cdm.Item) bool { return it.Kind == cdm.GDINA }); i >= 0 {
		return bank.Items[i].Link
	}
	return cdm.Identity
}

// vector is a Q-vector: some attributes of one block, as the bits of a profile.
type vector struct {
	block int
	mask  uint32
}

// vectors finds attributes by name.
type vectors map[string]vector

func newVectors(population cdm.Population) vectors {
	v := vectors{}
	for b, block := range population.Blocks {
		for bit, name := range block.Attributes {
			v[name] = vector{b, 1 << bit}
		}
	}
	return v
}

func (v vectors) of(attributes []string) (q vector, err error) {
	for _, name := range attributes {
		one, listed := v[name]
		switch {
		case !listed:
			return q, fmt.Errorf("no item of the model measures its attribute '%s'; spell it as the model does, or fit the bank again with the new items", name)
		case q.mask != 0 && one.block != q.block:
			return q, fmt.Errorf("its attributes '%s' and '%s' stand in different blocks of the model; fit the bank again with the new items", attributes[0], name)
		}
		q = vector{one.block, q.mask | one.mask}
	}
	return q, nil
}
