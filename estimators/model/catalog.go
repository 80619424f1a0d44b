package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// Catalog is what callers need to know of a model's items, in the model's order.
type Catalog struct {
	IDs []response.ID
	// Categories is 0 for an item that has no parameters, which counts as absent.
	Categories []int
	// Status is what the bank knows of each item besides its parameters.
	Status []Status

	// Dimensions names the abilities, attributes or skills. A single ability has the empty name.
	Dimensions []string
	// Measures lists each item's dimensions. It is nil where there is a single ability.
	Measures [][]int

	// For a model that lists its points: which of its independent Blocks holds
	// each item, and about how many Points each block has.
	Block  []int
	Blocks int
	Points []int

	index response.Index
}

// Status is an item's standing in a bank.
type Status struct {
	// Answers is the number from which it was calibrated, or −1 if that is not known.
	Answers int
	Flags   response.Flags
}

// Retired reports whether the item only scores old answers, and is never offered.
func (s Status) Retired() bool { return s.Flags.Has(response.Retired) }

// UsualPoints is about the size of a grid of abilities.
const UsualPoints = 48

// NewCatalog indexes items. They measure a single ability, and nothing is known
// of their status, unless the caller then says otherwise.
func NewCatalog(ids []response.ID, categories []int) (*Catalog, error) {
	if len(ids) > response.MaxItems {
		return nil, fmt.Errorf("the model has %d items and the limit is %d", len(ids), response.MaxItems)
	}
	index := response.NewIndex(ids)
	for i, id := range ids {
		if id.Kind == response.None {
			return nil, fmt.Errorf("item number %d of the model has no id", i+1)
		}
		if len(index) < len(ids) && index.Find(id) != i {
			return nil, fmt.Errorf("item %s appears twice in the model; keep one", id)
		}
	}
	if len(ids) == 0 || slices.Max(categories) == 0 {
		return nil, errors.New("the model has no items with parameters")
	}
	return &Catalog{
		IDs:        ids,
		Categories: categories,
		Status:     slices.Repeat([]Status{{Answers: -1}}, len(ids)),
		Dimensions: []string{""},
		Block:      make([]int, len(ids)),
		Blocks:     1,
		Points:     []int{UsualPoints},
		index:      index,
	}, nil
}

// Find returns the index of an item that has parameters, or −1.
func (c *Catalog) Find(id response.ID) int {
	if i := c.index.Find(id); i >= 0 && c.Categories[i] > 0 {
		return i
	}
	return -1
}

// Usable lists the items that have parameters.
func (c *Catalog) Usable() []int {
	items := make([]int, 0, len(c.IDs))
	for i, n := range c.Categories {
		if n > 0 {
			items = append(items, i)
		}
	}
	return items
}

// Active lists the items that have parameters and are not retired.
func (c *Catalog) Active() []int {
	return slices.DeleteFunc(c.Usable(), func(item int) bool { return c.Status[item].Retired() })
}

// Select returns the indices of ids, in the model's order and once each. All must have parameters.
func (c *Catalog) Select(ids []response.ID) ([]int, error) {
	items, err := c.Locate(ids, "the list")
	if err != nil {
		return nil, err
	}
	if absent := slices.Index(items, -1); absent >= 0 {
		return nil, fmt.Errorf("item %s has no parameters in the model; leave it out of the list", ids[absent])
	}
	slices.Sort(items)
	return slices.Compact(items), nil
}

// Locate finds each of ids in the catalog. It fails if one is there only under
// a slightly different spelling, or if there are ids and none is there.
func (c *Catalog) Locate(ids []response.ID, whose string) ([]int, error) {
	found := make([]int, len(ids))
	known := 0
	var absent []response.ID
	for i, id := range ids {
		found[i] = c.Find(id)
		if found[i] >= 0 {
			known++
		} else if c.index.Find(id) < 0 {
			absent = append(absent, id)
		}
	}
	if hint, ok := response.LookAlike(absent, c.IDs); ok {
		return nil, fmt.Errorf("an item of %s is not in the model: %s", whose, hint)
	}
	if known == 0 && len(ids) > 0 {
		return nil, fmt.Errorf("no item in common: %s has %s, and the model has %s",
			whose, response.Sample(ids), response.Sample(c.IDs))
	}
	return found, nil
}
