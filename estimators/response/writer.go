package response

import "strings"

// Writer turns scores back into what a [Reading] reads as those scores.
type Writer struct {
	lowest int
	codes  map[string][]float64
	keys   map[string]ID
	// words holds a code of wrong= and one of right=, if both were given.
	words []ID
}

// Writer returns the inverse of the reading.
func (r Reading) Writer() *Writer {
	w := &Writer{lowest: r.Lowest(), codes: map[string][]float64{}, keys: map[string]ID{}}
	if wrong, right := firstCode(r.Options["wrong"]), firstCode(r.Options["right"]); wrong != "" && right != "" {
		w.words = []ID{codeID(wrong), codeID(right)}
	}
	for _, coding := range r.Items {
		w.codes[coding.Item.Key()] = coding.Codes
	}
	for _, row := range r.Key {
		if row.For == nil {
			w.keys[row.Item.Key()] = row.Key
		}
	}
	return w
}

// firstCode returns the first code of a list that can be written, which a blank cannot.
func firstCode(list string) string {
	for code := range strings.SplitSeq(list, ",") {
		code = strings.TrimSpace(code)
		if code != "" && !strings.EqualFold(code, "blank") {
			return code
		}
	}
	return ""
}

func codeID(code string) ID {
	if n, whole := TextID(code).Whole(); whole {
		return IntegerID(n)
	}
	return TextID(code)
}

// WrongAnswer is what a [Writer] gives for a wrong answer to an item that has a key.
const WrongAnswer = "(wrong)"

// Codes returns what stands for each score of an item with that many categories.
func (w *Writer) Codes(item ID, categories int) []ID {
	if key, keyed := w.keys[item.Key()]; keyed && categories == 2 {
		return []ID{TextID(WrongAnswer), key}
	}
	marks := w.codes[item.Key()]
	if w.words != nil && marks == nil && categories == 2 {
		return w.words
	}
	codes := make([]ID, categories)
	for score := range codes {
		if len(marks) >= categories {
			codes[score] = NumberID(marks[score])
		} else {
			codes[score] = IntegerID(int64(w.lowest + score))
		}
	}
	return codes
}
