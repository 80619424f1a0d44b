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
	// Block says which of the model's independent Blocks holds each item.
	Block  []int
	Blocks int
	// Points is about how many latent points each block has.
	Points []int

	index response.Index
}

// UsualPoints is about the size of a grid of abilities.
const UsualPoints = 48

// NewCatalog indexes items that are all in one block, unless the caller then says otherwise.
func NewCatalog(ids []response.ID, categories []int) (*Catalog, error) {
	c := &Catalog{IDs: ids, Categories: categories, Block: make([]int, len(ids)), Blocks: 1, Points: []int{UsualPoints}, index: response.NewIndex(ids)}
	if len(ids) > response.MaxItems {
		return nil, fmt.Errorf("the model has %d items and the limit is %d", len(ids), response.MaxItems)
	}
	for i, id := range ids {
		if id.Kind == response.None {
			return nil, fmt.Errorf("item number %d of the model has no id", i+1)
		}
		if c.index.Find(id) != i {
			return nil, fmt.Errorf("item %s appears twice in the model; keep one", id)
		}
	}
	if len(ids) == 0 || slices.Max(categories) == 0 {
		return nil, errors.New("the model has no items with parameters")
	}
	return c, nil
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
	found, known := make([]int, len(ids)), 0
	var absent []response.ID
	for i, id := range ids {
		if found[i] = c.Find(id); found[i] >= 0 {
			known++
		} else if c.index.Find(id) < 0 {
			absent = append(absent, id)
		}
	}
	if hint, ok := response.LookAlike(absent, c.IDs); ok {
		return nil, fmt.Errorf("an item of %s is not in the model: %s", whose, hint)
	}
	if known == 0 && len(ids) > 0 {
		return nil, fmt.Errorf("no item in common: %s has %s, and the model has %s", whose, response.Sample(ids), response.Sample(c.IDs))
	}
	return found, nil
}
