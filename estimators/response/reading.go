package response

import (
	"maps"
	"slices"
)

// Reading is how a model's answers were read. The model keeps it, so that later
// answers are read in the same way. The zero Reading is plain scores from 0.
type Reading struct {
	// Options holds the options of the reader that were given, as they were typed.
	Options map[string]string `json:"options,omitempty"`
	// Items lists the items whose scores were not written as lowest, lowest + 1 and so on.
	Items []Coding `json:"items,omitempty"`
	// Key is a copy of the table of key=, for when that table is gone.
	Key []KeyRow `json:"key,omitempty"`
}

// Coding says how the scores of one item were written.
type Coding struct {
	Item ID `json:"item"`
	// Codes holds what stood for each score from 0: a mark, a reversed rating or a raw answer.
	Codes []ID `json:"codes"`
	// Nominal says that the codes are raw answers, which have no order.
	Nominal bool `json:"nominal,omitempty"`
}

// KeyRow is one right answer.
type KeyRow struct {
	Item ID `json:"item"`
	Key  ID `json:"key"`
	// For says whose key it is, as in {"version": "B"}. It is nil for everyone's.
	For map[string]ID `json:"for,omitempty"`
}

// rememberedOptions are the options that a [Reading] keeps.
var rememberedOptions = []string{
	"lowest", "highest", "missing", "wrong", "right", "reverse", "marks",
	"layout", "person", "item", "score", "columns", "ignore", "rater", "key", "repeats", "order",
}

// ReadingFromOptions picks the reading out of all the options of a fit, as format 1 stored them.
func ReadingFromOptions(options map[string]string) Reading {
	defaults := map[string]string{"layout": "long", "lowest": "0", "repeats": "error"}
	kept := maps.Clone(options)
	maps.DeleteFunc(kept, func(key, value string) bool {
		return !slices.Contains(rememberedOptions, key) || value == defaults[key]
	})
	if len(kept) == 0 {
		return Reading{}
	}
	return Reading{Options: kept}
}

// With returns the reading of a bank to which another's items are added. Where the two differ, r wins.
func (r Reading) With(added Reading) Reading {
	coded := map[string]bool{}
	for _, coding := range r.Items {
		coded[coding.Item.Key()] = true
	}
	r.Items = slices.Clip(r.Items)
	for _, coding := range added.Items {
		if !coded[coding.Item.Key()] {
			r.Items = append(r.Items, coding)
		}
	}
	keyed := map[string]bool{}
	for _, row := range r.Key {
		keyed[row.Item.Key()] = true
	}
	r.Key = slices.Clip(r.Key)
	for _, row := range added.Key {
		if !keyed[row.Item.Key()] {
			r.Key = append(r.Key, row)
		}
	}
	return r
}
