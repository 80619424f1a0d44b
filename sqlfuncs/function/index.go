package function

import (
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
)

// index finds a column's values loosely: which of 7, '7' and '007' are equal
// depends on the affinity of the other side, which SQLite does not tell.
type index struct {
	numbers map[float64][]int32
	texts   map[string][]int32
}

// index returns nil if a column's index would not fit in the call's memory. A search then reads every row.
func (c *Cursor) index(column int) (*index, error) {
	const bytesPerValue, valuesBetweenListens = 100, 4096
	if known := c.indexes[column]; known != nil {
		return known, nil
	}
	length := c.outer
	if c.columns[column].Axis == Inner {
		length = c.inner
	}
	if c.call.Job.Hold(bytesPerValue*float64(length), "an index") != nil {
		return nil, nil
	}
	x := &index{map[float64][]int32{}, map[string][]int32{}}
	var cell host.Cells
	for i := 0; i < length && c.outer*c.inner > 0; i++ {
		if (i+1)%valuesBetweenListens == 0 && c.call.Conn.Interrupted() {
			return nil, host.ErrInterrupted
		}
		if cell.Set(host.Cells{}); c.columns[column].Axis == Inner {
			c.write(&cell, 0, i, 1<<column)
		} else {
			c.write(&cell, i, 0, 1<<column)
		}
		v := cell.At(0)
		if number, ok := looseNumber(v); ok {
			x.numbers[number] = append(x.numbers[number], int32(i))
		} else {
			text := strings.Clone(looseText(v))
			x.texts[text] = append(x.texts[text], int32(i))
		}
	}
	if c.indexes == nil {
		c.indexes = map[int]*index{}
	}
	c.indexes[column] = x
	return x, nil
}

func (x *index) findAny(values []host.Value) (found []int32) {
	if len(values) == 1 {
		return x.find(values[0])
	}
	for _, v := range values {
		found = append(found, x.find(v)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (x *index) find(v host.Value) []int32 {
	if number, ok := looseNumber(v); ok {
		return x.numbers[number]
	}
	return x.texts[looseText(v)]
}

// looseText follows NOCASE and RTRIM, since SQLite does not tell the collation of an IN's subquery.
func looseText(v host.Value) string { return strings.ToLower(strings.TrimRight(v.Text, " ")) }

// looseNumber drops the last bits of a fraction, on which SQLite's conversions and Go's can differ.
func looseNumber(v host.Value) (float64, bool) {
	x, ok := host.Number(v)
	if x != math.Trunc(x) {
		x = float64(float32(x))
	}
	return x, ok
}
