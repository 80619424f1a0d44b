package function

import (
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

const (
	// indexBytesPerValue allows for a map entry, a short text and the lists.
	indexBytesPerValue = 100
	// valuesBetweenListens is how often building an index listens for an interrupt.
	valuesBetweenListens = 4096
	// Most ids are small whole numbers. Those below denseFactor times the column's length need no hashing.
	denseFactor = 4
)

// index finds a column's values loosely: which of 7, '7' and '007' are equal
// depends on the affinity of the other side, which SQLite does not tell.
//
// Values that may be equal form a group. Groups are numbered from 1, and 0 is the empty group.
type index struct {
	dense   []int32          // the group of each small whole number
	numbers map[uint64]int32 // the group of any other number, by its bits
	texts   map[string]int32

	// The positions of group g on the axis are positions[ends[g-1]:ends[g]].
	ends, positions []int32

	folded []byte // the text that was last looked up
}

// index returns nil if a column's index would not fit in the call's memory. A search then reads every row.
func (c *Cursor) index(column int) (*index, error) {
	if c.indexes == nil {
		c.indexes = make([]*index, len(c.columns))
	}
	if c.indexes[column] != nil {
		return c.indexes[column], nil
	}
	return c.buildIndex(column)
}

func (c *Cursor) buildIndex(column int) (*index, error) {
	isInner := c.columns[column].Axis == Inner
	length := c.outer
	if isInner {
		length = c.inner
	}
	if c.outer == 0 || c.inner == 0 {
		length = 0
	}
	if c.call.Job.Hold(indexBytesPerValue*float64(length), "an index") != nil {
		return nil, nil
	}
	x := &index{
		dense:   make([]int32, denseFactor*length),
		numbers: map[uint64]int32{},
		texts:   map[string]int32{},
		ends:    []int32{0},
	}
	groups := make([]int32, length)
	var cell host.Cells
	for i := range groups {
		if (i+1)%valuesBetweenListens == 0 && c.call.Conn.Interrupted() {
			return nil, host.ErrInterrupted
		}
		empty(&cell)
		if isInner {
			c.write(&cell, 0, i, 1<<column)
		} else {
			c.write(&cell, i, 0, 1<<column)
		}
		groups[i] = x.add(cell.At(0))
	}
	x.listPositions(groups)
	c.indexes[column] = x
	return x, nil
}

// add counts a value, in ends, and returns its group.
func (x *index) add(v host.Value) int32 {
	group := x.group(v)
	if group == 0 {
		group = int32(len(x.ends))
		x.ends = append(x.ends, 0)
		number, isNumber := looseNumber(v)
		switch {
		case !isNumber:
			x.texts[string(x.fold(v.Text))] = group
		case x.isDense(number):
			x.dense[int(number)] = group
		default:
			x.numbers[math.Float64bits(number)] = group
		}
	}
	x.ends[group]++
	return group
}

// listPositions is a counting sort, which turns the size of each group into its end.
func (x *index) listPositions(groups []int32) {
	var start int32
	for group, size := range x.ends {
		x.ends[group] = start
		start += size
	}
	x.positions = make([]int32, len(groups))
	for position, group := range groups {
		x.positions[x.ends[group]] = int32(position)
		x.ends[group]++
	}
}

// unique reports whether every group has one position.
func (x *index) unique() bool { return len(x.ends)-1 == len(x.positions) }

func (x *index) isDense(number float64) bool {
	return number >= 0 && number < float64(len(x.dense)) && number == math.Trunc(number)
}

func (x *index) group(v host.Value) int32 {
	number, isNumber := looseNumber(v)
	switch {
	case !isNumber:
		return x.texts[string(x.fold(v.Text))]
	case x.isDense(number):
		return x.dense[int(number)]
	}
	return x.numbers[math.Float64bits(number)]
}

// find returns the positions of the i-th key.
func (x *index) find(keys *host.Cells, i int) []int32 {
	var group int32
	if bits := keys.Bits[i]; keys.Kinds[i] == response.Integer && uint64(bits) < uint64(len(x.dense)) {
		group = x.dense[bits]
	} else {
		group = x.group(keys.At(i))
	}
	if group == 0 {
		return nil
	}
	return x.positions[x.ends[group-1]:x.ends[group]]
}

// findAny returns, in order, the positions of the keys from first up to end.
func (x *index) findAny(keys *host.Cells, first, end int) []int32 {
	if end == first+1 {
		return x.find(keys, first)
	}
	var found []int32
	for i := first; i < end; i++ {
		found = append(found, x.find(keys, i)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// fold follows both NOCASE and RTRIM, since SQLite does not tell the collation of an IN's subquery.
// The result is valid until the next call.
func (x *index) fold(text string) []byte {
	x.folded = append(x.folded[:0], strings.TrimRight(text, " ")...)
	for i, c := range x.folded {
		if 'A' <= c && c <= 'Z' {
			x.folded[i] = c - 'A' + 'a'
		}
	}
	return x.folded
}

// looseNumber drops the last bits of a fraction, on which SQLite's conversions and Go's can differ.
func looseNumber(v host.Value) (float64, bool) {
	x, ok := host.Number(v)
	if x != math.Trunc(x) {
		x = float64(float32(x))
	}
	return x, ok
}
