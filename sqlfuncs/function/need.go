package function

import "slices"

// Need is a costly part of a result, such as standard errors. Columns declare
// what they need, and a call works out only what the query's columns do.
type Need struct{ name string }

// NewNeed returns a need that is distinct from every other.
func NewNeed(name string) *Need { return &Need{name} }

// Needs returns the field as one whose value takes those parts.
func (f Field[R]) Needs(needs ...*Need) Field[R] {
	f.needs = slices.Concat(f.needs, needs)
	return f
}

// Needs reports whether the query reads a column with that need. A value reads every column.
func (c *Call) Needs(need *Need) bool {
	for i, column := range c.function.Table.Columns {
		if c.used.Has(i) && slices.Contains(column.needs, need) {
			return true
		}
	}
	return false
}
