package reader

import (
	"math"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// scorer turns cells of scores into symbols. Nothing is ever cast.
type scorer struct {
	codes
	lowest int
	// small and texts remember what the usual cells mean.
	small [128]int8
	texts map[string]meaning
	// dictionaries has one for each item, as far as any is needed.
	dictionaries []dictionary
	bytes        int
}

// meaning is what a cell says, whatever its item.
type meaning struct {
	symbol int
	// For an irregular cell: the mark from the lowest code, or NaN for a word.
	mark  float64
	outOf float64
}

// dictionary numbers the irregular values of one item: fractions, large or negative numbers, and words.
type dictionary struct {
	entries []entry
	marks   map[float64]int
	words   map[string]int
	// outOf is the item's full mark if the source states it, and otherwise 0.
	outOf float64
}

type entry struct {
	value host.Value
	mark  float64 // NaN for a word
}

func newScorer(c codes, lowest int) *scorer {
	s := &scorer{codes: c, lowest: lowest, texts: map[string]meaning{}}
	for n := range s.small {
		s.small[n] = int8(s.decide(host.Int(n)).symbol)
	}
	return s
}

// known returns the symbol of a small integer, or else irregular. It is short enough to be inlined.
func (s *scorer) known(kind response.Kind, bits int64) int {
	if kind == response.Integer && uint64(bits) < uint64(len(s.small)) {
		return int(s.small[bits])
	}
	return irregular
}

// at returns the symbol of a cell, or notGiven.
func (s *scorer) at(cells *host.Cells, i int, item int32) int {
	if symbol := s.known(cells.Kinds[i], cells.Bits[i]); symbol != irregular {
		return symbol
	}
	return s.symbol(cells.At(i), item)
}

func (s *scorer) symbol(v host.Value, item int32) int {
	m := s.meaning(v)
	if m.outOf > 0 {
		s.noteFullMark(item, m.outOf)
	}
	if m.symbol != irregular {
		return m.symbol
	}
	return s.enter(s.dictionary(item), v, m.mark)
}

func (s *scorer) noteFullMark(item int32, outOf float64) {
	d := s.dictionary(item)
	d.outOf = max(d.outOf, outOf-float64(s.lowest))
}

func (s *scorer) dictionary(item int32) *dictionary {
	for int(item) >= len(s.dictionaries) {
		s.dictionaries = append(s.dictionaries, dictionary{})
	}
	return &s.dictionaries[item]
}

// mostRemembered bounds the memory that a column of free text can take.
const mostRemembered = 4096

func (s *scorer) meaning(v host.Value) meaning {
	if v.Kind != response.Text {
		if n, whole := v.Whole(); v.Kind == response.Real && whole && 0 <= n && n < int64(len(s.small)) {
			if symbol := int(s.small[n]); symbol != irregular {
				return meaning{symbol: symbol}
			}
		}
		return s.decide(v)
	}
	if len(v.Text) == 1 && '0' <= v.Text[0] && v.Text[0] <= '9' && s.small[v.Text[0]-'0'] != irregular {
		return meaning{symbol: int(s.small[v.Text[0]-'0'])}
	}
	m, known := s.texts[v.Text]
	if !known {
		m = s.decide(v)
		if len(s.texts) < mostRemembered {
			s.texts[strings.Clone(v.Text)] = m
		}
	}
	return m
}

func (s *scorer) decide(v host.Value) meaning {
	if len(s.codes) > 0 && v.Kind != response.Bytes {
		if symbol, declared := s.codes[code(v)]; declared {
			return meaning{symbol: symbol}
		}
	}
	x, outOf, ok := readMark(v)
	switch {
	case !ok:
		return meaning{symbol: irregular, mark: math.NaN()}
	case math.IsNaN(x):
		return meaning{symbol: notGiven}
	}
	mark := rounded(x - float64(s.lowest))
	if 0 <= mark && mark < wholeMarks && mark == math.Trunc(mark) {
		return meaning{symbol: int(mark), outOf: outOf}
	}
	return meaning{symbol: irregular, mark: mark, outOf: outOf}
}

// rounded takes off the error of binary arithmetic, so that 0.1 + 0.2 and 0.3 are one mark.
func rounded(mark float64) float64 {
	const precision = 1e9
	if math.Abs(mark) > precision {
		return mark
	}
	return math.Round(mark*precision) / precision
}

// enter returns the symbol of an irregular value, which it adds to the dictionary if it is new.
func (s *scorer) enter(d *dictionary, v host.Value, mark float64) int {
	isWord := math.IsNaN(mark)
	symbol, known := d.marks[mark]
	if isWord {
		symbol, known = d.words[code(v)]
	}
	if known {
		return symbol
	}
	symbol = firstEntry + len(d.entries)
	if symbol == response.MaxMarks {
		return overflow
	}
	if d.entries == nil {
		d.marks = map[float64]int{}
		d.words = map[string]int{}
		s.bytes += 8 * firstEntry // the item's tally is that much longer
	}
	v = host.Own(v)
	d.entries = append(d.entries, entry{v, mark})
	s.bytes += bytesPerID + 2*len(v.Text)
	if isWord {
		d.words[code(v)] = symbol
	} else {
		d.marks[mark] = symbol
	}
	return symbol
}

// entry returns what a symbol of an item stands for. The mark of overflow is NaN, as a word's is.
func (s *scorer) entry(item, symbol int) entry {
	switch {
	case symbol >= firstEntry:
		return s.dictionaries[item].entries[symbol-firstEntry]
	case symbol == overflow:
		return entry{mark: math.NaN()}
	case symbol == skipped:
		symbol = 0
	}
	return entry{host.Int(s.lowest + symbol), float64(symbol)}
}
