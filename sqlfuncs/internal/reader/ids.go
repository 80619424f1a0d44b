package reader

import (
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// interner numbers ids in order of appearance, by [response.ID.Key].
type interner struct {
	ids   []response.ID
	bytes int // roughly what they take, with their places in the maps
	// Each holds an index + 1. Small whole numbers, the usual ids, need no hashing.
	small []int32
	whole map[int64]int32
	texts map[string]int32
	// Rows mostly repeat the last id or come in the order seen before.
	last   int32
	next   []int32
	misses int
}

func newInterner() *interner {
	return &interner{whole: map[int64]int32{}, texts: map[string]int32{}}
}

// blank is the index of NULL and of empty text.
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

func (in *interner) index(v host.Value) int32 {
	// Where they do not, guessing costs more than looking up, and is tried only now and then.
	const patience = 64
	if in.misses++; len(in.ids) > 0 && (in.misses < patience || in.misses%patience == 0) {
		if guess := in.next[in.last]; in.ids[guess] == v {
			in.last, in.misses = guess, 0
			return guess
		}
		if in.ids[in.last] == v {
			in.misses = 0
			return in.last
		}
	}
	if host.Blank(v) {
		return blank
	}
	index := in.lookUp(v)
	in.next[in.last], in.last = index, index
	return index
}

func (in *interner) lookUp(v host.Value) int32 {
	n, isWhole := v.Whole()
	if !isWhole {
		index, known := in.texts[v.Key()]
		if !known {
			index = in.add(v)
			in.texts[in.ids[index-1].Key()] = index
		}
		return index - 1
	}
	if uint64(n) < uint64(len(in.small)) && in.small[n] != 0 {
		return in.small[n] - 1
	}
	index, known := in.whole[n]
	if !known {
		index = in.add(v)
	}
	if 0 <= n && n < 4096+8*int64(len(in.ids)) {
		in.small = append(in.small, make([]int32, max(0, int(n)+1-len(in.small)))...)
		in.small[n] = index
	} else if !known {
		in.whole[n] = index
	}
	return index - 1
}

func (in *interner) add(v host.Value) int32 {
	const bytesPerID = 100
	in.bytes += bytesPerID + len(v.Text)
	in.ids, in.next = append(grown(in.ids), host.Own(v)), append(in.next, 0)
	return int32(len(in.ids))
}

// grown doubles a full slice. Append's own gentler growth copies a long one
// five times over, and leaves that much garbage.
func grown[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return append(make([]T, 0, max(16, 2*len(list))), list...)
}
