package reader

import (
	"strings"
	"unicode"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// interner numbers ids in order of appearance. Two ids are one if they have
// the same [response.ID.Key], once odd spaces are tidied.
type interner struct {
	ids   []response.ID
	bytes int // roughly what they take, with their places in the maps
	// isBlank says which values get no number.
	isBlank func(host.Value) bool

	// Each holds an index + 1. Small whole numbers, the usual ids, need no hashing.
	small []int32
	whole map[int64]int32
	texts map[string]int32
	// untidy holds the ids that have so far come only with odd spaces.
	untidy map[int32]bool

	// Rows mostly repeat the last id, or come in the order seen before.
	last   int32
	next   []int32
	misses int
}

func newInterner(isBlank func(host.Value) bool) *interner {
	return &interner{isBlank: isBlank, whole: map[int64]int32{}, texts: map[string]int32{}, untidy: map[int32]bool{}}
}

// blank is the index of a value that is no id.
const blank = -1

// known returns the index of a small whole number that has been seen, or else a
// number below zero. It is short enough to be inlined in the loop over rows.
func (in *interner) known(kind response.Kind, bits int64) int32 {
	if kind == response.Integer && uint64(bits) < uint64(len(in.small)) {
		return in.small[bits] - 1
	}
	return -1
}

// at returns the index of a cell's id.
func (in *interner) at(cells *host.Cells, i int) int32 {
	if index := in.known(cells.Kinds[i], cells.Bits[i]); index >= 0 {
		return index
	}
	return in.index(cells.At(i))
}

// patience is the run of wrong guesses after which the next id is guessed only
// once in so many rows: in rows of no order a guess costs more than it saves.
const patience = 64

func (in *interner) index(v host.Value) int32 {
	in.misses++
	if len(in.ids) > 0 && (in.misses < patience || in.misses%patience == 0) {
		if guess := in.next[in.last]; in.ids[guess] == v {
			in.last = guess
			in.misses = 0
			return guess
		}
		if in.ids[in.last] == v {
			in.misses = 0
			return in.last
		}
	}
	index := in.lookUp(v)
	if index == blank {
		return blank
	}
	if len(in.untidy) > 0 && in.untidy[index] && tidy(v.Text) == v.Text {
		in.ids[index] = host.Own(v)
		delete(in.untidy, index)
	}
	in.next[in.last] = index
	in.last = index
	return index
}

func (in *interner) lookUp(v host.Value) int32 {
	if n, isWhole := v.Whole(); isWhole {
		return in.lookUpWhole(n, v)
	}
	if index, known := in.texts[v.Key()]; known {
		return index - 1
	}
	if in.isBlank(v) {
		return blank
	}
	v = host.Own(v)
	index := int32(len(in.ids))
	if tidied := tidy(v.Text); v.Kind == response.Text && tidied != v.Text {
		isNew := index
		index = in.lookUp(host.Text(tidied))
		if index == isNew {
			in.ids[index] = v
			in.untidy[index] = true
		}
		in.bytes += bytesPerID + len(v.Text)
	} else {
		in.add(v)
	}
	in.texts[v.Key()] = index + 1
	return index
}

func (in *interner) lookUpWhole(n int64, v host.Value) int32 {
	if uint64(n) < uint64(len(in.small)) && in.small[n] != 0 {
		return in.small[n] - 1
	}
	number, known := in.whole[n]
	if !known {
		in.add(host.Own(v))
		number = int32(len(in.ids))
	}
	// The table of small numbers may be this much sparser than the ids are many.
	const head, sparseness = 4096, 8
	if 0 <= n && n < head+sparseness*int64(len(in.ids)) {
		in.small = append(in.small, make([]int32, max(0, int(n)+1-len(in.small)))...)
		in.small[n] = number
	} else if !known {
		in.whole[n] = number
	}
	return number - 1
}

const bytesPerID = 100

func (in *interner) add(owned host.Value) {
	in.bytes += bytesPerID + len(owned.Text)
	in.ids = append(grown(in.ids), owned)
	in.next = append(in.next, 0)
}

// tidy trims a text, makes each run of any kind of space one plain space, and drops spaces of no width.
func tidy(text string) string {
	const noWidth = "\u200b\u200e\u200f\u2060\ufeff"
	if !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return text
	}
	for _, r := range noWidth {
		text = strings.ReplaceAll(text, string(r), "")
	}
	return strings.Join(strings.Fields(text), " ")
}

// grown doubles a full slice. Append's own gentler growth copies a long one
// five times over, and leaves that much garbage.
func grown[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return append(make([]T, 0, max(16, 2*len(list))), list...)
}
