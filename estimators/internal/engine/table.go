// Package engine is the one estimation engine. It sees every model as a set of
// latent points and a table of log-probabilities with a column per point: a
// row of weights for each group, then a row for each score of each item. A
// person is a list of rows, whose sum is their log-posterior.
package engine

import (
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Table holds a number for each row and latent point. Rows are padded to Width.
type Table struct {
	Points, Width int
	Values        []float64
}

// NewTable returns a table of zeros.
func NewTable(rows, points int) Table {
	width := kernel.Pad(points)
	return Table{points, width, work.MakeDense[float64](rows * width)}
}

// Row returns one row without its padding.
func (t Table) Row(r int) []float64 { return t.Values[r*t.Width:][:t.Points] }

// Rows returns n rows, from the given one, that share the table's memory.
func (t Table) Rows(from, n int) Table {
	return Table{t.Points, t.Width, t.Values[from*t.Width : (from+n)*t.Width]}
}

// Len returns the number of rows.
func (t Table) Len() int { return len(t.Values) / t.Width }

// leastProbability keeps logarithms finite, so that an answer which the model
// calls impossible leaves a posterior all the same.
const leastProbability = 1e-250

// Log replaces probabilities by their logarithms.
func (t Table) Log() {
	for i, p := range t.Values {
		if p < leastProbability {
			t.Values[i] = leastProbability
		}
	}
	kernel.Double.Log(t.Values)
}
