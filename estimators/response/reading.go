package response

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Reading is how a model's answers were read. The model keeps it, so that later
// answers are read in the same way. The zero Reading is plain scores from 0.
type Reading struct {
	// Options holds the options of the reader that were given, as they were typed.
	Options map[string]string `json:"options,omitempty"`
	// Background names the columns of a wide table that described the persons, such as a group, and so are no items.
	Background []string `json:"background,omitempty"`
	// Items lists the items whose scores were not written as lowest, lowest + 1 and so on.
	Items []Coding `json:"items,omitempty"`
	// Key is a copy of the table of key=, for when that table is gone.
	Key []KeyRow `json:"key,omitempty"`
}

// Coding says how the scores of one item were written.
type Coding struct {
	Item ID `json:"item"`
	// Codes holds the mark that stood for each score from 0. They fall for a reversed item.
	Codes []float64 `json:"codes"`
}

// KeyRow is one right answer.
type KeyRow struct {
	Item ID `json:"item"`
	Key  ID `json:"key"`
	// Points is what a right answer is worth in classical analysis; 0 stands for 1.
	Points float64 `json:"points,omitzero"`
	// For says whose key it is, as in {"version": "B"}. It is nil for everyone's.
	For map[string]ID `json:"for,omitempty"`
}

// format1Defaults lists the options of format 1 that say how answers are read, each with its default.
var format1Defaults = map[string]string{
	"layout": "long", "person": "", "item": "", "score": "", "columns": "", "ignore": "",
	"lowest": "0", "missing": "", "wrong": "", "key": "", "repeats": "error", "order": "",
}

// ReadingFromOptions picks the reading out of all the options of a fit, as format 1 stored them.
func ReadingFromOptions(options map[string]string) Reading {
	kept := maps.Clone(options)
	maps.DeleteFunc(kept, func(key, value string) bool {
		fallback, reads := format1Defaults[key]
		// Format 1 cut long values short, and a part of a list of columns would lose items.
		cutShort := strings.HasSuffix(value, "…") && key != "key"
		return !reads || value == fallback || cutShort
	})
	if len(kept) == 0 {
		return Reading{}
	}
	reading := Reading{Options: kept}
	for _, role := range []string{"group", "count", "weight"} {
		if column := options[role]; column != "" && kept["layout"] == "wide" {
			reading.Background = append(reading.Background, column)
		}
	}
	return reading
}

// Lowest returns the code of the lowest score.
func (r Reading) Lowest() int {
	lowest, _ := strconv.Atoi(r.Options["lowest"]) // 0 if it is absent
	return lowest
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

// Shifted returns the reading with its items' codes counted from another lowest code.
func (r Reading) Shifted(lowest int) Reading {
	shift := float64(lowest - r.Lowest())
	if shift == 0 {
		return r
	}
	r.Items = slices.Clone(r.Items)
	for i := range r.Items {
		codes := slices.Clone(r.Items[i].Codes)
		for score := range codes {
			codes[score] += shift
		}
		r.Items[i].Codes = codes
	}
	return r
}
