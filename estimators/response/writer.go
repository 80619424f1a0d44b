package response

// Writer turns scores back into what a [Reading] reads as those scores.
type Writer struct {
	lowest int
	codes  map[string][]float64
	keys   map[string]ID
}

// Writer returns the inverse of the reading.
func (r Reading) Writer() *Writer {
	w := &Writer{lowest: r.Lowest(), codes: map[string][]float64{}, keys: map[string]ID{}}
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
	if key, keyed := w.keys[item.Key()]; keyed && categories == 2 {
		return []ID{TextID(WrongAnswer), key}
	}
	marks := w.codes[item.Key()]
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
