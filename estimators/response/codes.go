package response

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// CodeOptions lists, in alphabetical order, the options that say what the marks in a source stand for.
func CodeOptions() []string {
	return []string{"highest", "lowest", "marks", "missing", "reverse", "right", "wrong"}
}

// RowCodes is the part of a [Reading] that an item's row carries into a table, in its column codes.
type RowCodes struct {
	// Scores is the item's [Coding.Codes], or nil.
	Scores []float64 `json:"scores,omitempty"`
	// Options holds those of the reading's options that are [CodeOptions].
	Options map[string]string `json:",embed"`
}

// RowCodes returns a function that gives an item's codes as JSON, or NULL if its scores are plain.
func (r Reading) RowCodes() func(item ID) ID {
	options := codeOptionsOf(r.Options)
	scores := r.Writer().codes
	return func(item ID) ID {
		codes := RowCodes{Scores: scores[item.Key()], Options: options}
		if codes.Scores == nil && len(options) == 0 {
			return ID{}
		}
		// Strings and marks cannot fail.
		text, _ := json.Marshal(codes, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		return TextID(string(text))
	}
}

// ParseRowCodes reads what [Reading.RowCodes] wrote.
func ParseRowCodes(text string) (codes RowCodes, _ error) {
	if json.Unmarshal([]byte(text), &codes) != nil {
		return codes, fmt.Errorf(`codes is %s; write a JSON object such as {"lowest": "1"}, or rename the column`,
			TextID(text))
	}
	codes.Options = codeOptionsOf(codes.Options)
	return codes, nil
}

func codeOptionsOf(options map[string]string) map[string]string {
	kept := maps.Clone(options)
	maps.DeleteFunc(kept, func(key, _ string) bool { return !slices.Contains(CodeOptions(), key) })
	return kept
}
