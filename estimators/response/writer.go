package response

import "strconv"

// Writer turns scores back into what a [Reading] reads as those scores.
type Writer struct {
	lowest int64
	codes  map[string][]ID
	keys   map[string]ID
}

// Writer returns the inverse of the reading.
func (r Reading) Writer() *Writer {
	w := &Writer{codes: map[string][]ID{}, keys: map[string]ID{}}
	w.lowest, _ = strconv.ParseInt(r.Options["lowest"], 10, 64) // absent means 0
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

// WrongAnswer is what a [Writer] gives for a wrong answer to an item that has a key.
const WrongAnswer = "(wrong)"

// Codes returns what stands for each score of an item with that many categories.
func (w *Writer) Codes(item ID, categories int) []ID {
	if codes := w.codes[item.Key()]; len(codes) >= categories {
		return codes[:categories]
	}
	if key, keyed := w.keys[item.Key()]; keyed && categories == 2 {
		return []ID{TextID(WrongAnswer), key}
	}
	codes := make([]ID, categories)
	for score := range codes {
		codes[score] = IntegerID(w.lowest + int64(score))
	}
	return codes
}
