package irt

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// ItemRow is an item as SQL and the JSON show it. With several dimensions, an item has a row for each one that it
// measures. A and SEA are then of that dimension, and the rest is the same in every row.
type ItemRow struct {
	Item
	Dimension string
}

// RowCount returns the number of the item's rows.
func (it *Item) RowCount() int { return max(1, len(it.Loadings)) }

// Row returns the item's k-th row.
func (it *Item) Row(k int) ItemRow {
	row := ItemRow{Item: *it}
	if it.Loadings != nil {
		row.Dimension = it.Loadings[k].Dimension
		row.A = it.Loadings[k].A
		row.SEA = it.Loadings[k].SEA
		row.Loadings = nil
	}
	return row
}

// ItemMerger gathers rows, in any order, into items. The zero value is ready for use.
type ItemMerger struct {
	Items []Item
	// index has only the items with dimensions, since no other item has a second row.
	index response.Index
}

// Add takes in one row.
func (g *ItemMerger) Add(row *ItemRow) error {
	if row.Dimension == "" {
		g.Items = append(g.Items, row.Item)
		return nil
	}
	if g.index == nil {
		g.index = response.Index{}
	}
	if g.index.Find(row.ID) < 0 {
		g.index[row.ID.Key()] = len(g.Items)
		g.Items = append(g.Items, row.Item)
	}
	item := &g.Items[g.index.Find(row.ID)]
	if slices.ContainsFunc(item.Loadings, func(l Loading) bool { return l.Dimension == row.Dimension }) {
		return fmt.Errorf("item %s has two rows for dimension %q; keep one", row.ID, row.Dimension)
	}
	if !item.sameButForSlope(&row.Item) {
		return fmt.Errorf("the rows of item %s differ in model, b, c, steps, scale or retired; only a may differ",
			row.ID)
	}
	item.Loadings = append(item.Loadings, Loading{Dimension: row.Dimension, A: row.A, SEA: row.SEA})
	return nil
}

func (it *Item) sameButForSlope(other *Item) bool {
	return it.Kind == other.Kind && it.Flags&response.Retired == other.Flags&response.Retired &&
		near(it.B, other.B) && near(it.C, other.C) && slices.EqualFunc(it.Steps, other.Steps, near) &&
		near(model.Number(it.Scale), model.Number(other.Scale))
}
