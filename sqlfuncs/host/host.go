// Package host is what the SQL functions need of the SQLite connection that calls them.
package host

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/psyql/psyql/estimators/response"
)

// Value is one SQL value. An id is a value that keeps its type, so they are one type.
type Value = response.ID

// Conn is a connection in the middle of a call. Only the calling goroutine may use it.
type Conn interface {
	// Describe compiles the first statement of sql without running it.
	Describe(sql string) (Statement, error)
	// Collect runs a SELECT of calls to the aggregate [Collector], each with ?1
	// as its first argument and together with width others. The texts are bound
	// from ?2. Receive gets whole rows, in batches that are valid during the call.
	Collect(sql string, width int, texts []string, receive func(*Cells) error) error
	// Exec runs statements that return no rows.
	Exec(sql string) error
	// Interrupted reports whether the host wants the statement stopped.
	Interrupted() bool
	// Depth returns how many psyql calls are running, this one included.
	Depth() int
}

// Collector is the name of the private aggregate through which rows are read.
// That costs about half of stepping a statement and asking for each column.
const Collector = "psyql_collect"

// ErrInterrupted is the error of a statement that the host has stopped.
var ErrInterrupted = errors.New("interrupted")

// Statement describes a compiled statement.
type Statement struct {
	Columns    []string
	ReadOnly   bool
	Parameters int
	// Length is how many bytes of the text it took.
	Length int
}

// Cells is a run of values, row after row, in the form in which they cross
// from and to SQLite. The Bits of a text are its offset·2³² + its length in Text.
type Cells struct {
	Kinds []response.Kind
	Bits  []int64
	Text  []byte
}

// Len returns the number of values.
func (c *Cells) Len() int { return len(c.Kinds) }

// At returns a value whose text shares the cells' memory: see [Own].
func (c *Cells) At(i int) Value {
	kind := c.Kinds[i]
	bits := c.Bits[i]
	if kind < response.Text {
		return Value{Kind: kind, Bits: bits}
	}
	text := c.Text[bits>>32:][:uint32(bits)]
	return Value{Kind: kind, Text: unsafe.String(unsafe.SliceData(text), len(text))}
}

// Own returns a value that shares no memory.
func Own(v Value) Value {
	v.Text = strings.Clone(v.Text)
	return v
}

// Append adds a value.
func (c *Cells) Append(v Value) {
	if v.Kind >= response.Text {
		v.Bits = int64(len(c.Text))<<32 | int64(len(v.Text))
		c.Text = append(c.Text, v.Text...)
	}
	c.Kinds = append(c.Kinds, v.Kind)
	c.Bits = append(c.Bits, v.Bits)
}

// Set replaces the values with a copy of others, or with none.
func (c *Cells) Set(other Cells) {
	*c = Cells{
		append(c.Kinds[:0], other.Kinds...), append(c.Bits[:0], other.Bits...), append(c.Text[:0], other.Text...),
	}
}
