package table

import "github.com/psyql/psyql/sqlfuncs/internal/report/words"

const (
	// gridColumns is how many marks fit beside a name on a phone.
	gridColumns = 14
	// gridLabel is the most characters in a column's name, and uprightRoom how
	// many fit across all the columns without being turned on their side.
	gridLabel   = 28
	uprightRoom = 30
)

// Grid is a table of marks, such as a Q-matrix or a heat map. One with many
// columns is cut into several grids, each of which repeats the rows' names.
type Grid struct {
	Corner  string
	Columns []string
	Turned  bool
	Rows    []GridRow
}

// GridRow is one row of marks.
type GridRow struct {
	Name  string
	Marks []Mark
}

// Mark is a symbol on a shade. The symbol alone must carry the meaning.
type Mark struct{ Symbol, Style string }

// Grids lays out marks by row and column. A row that has only empty marks in a grid is left out of it.
func Grids(corner string, rows, columns []string, mark func(row, column int) Mark) (grids []Grid) {
	labels := words.Distinct(columns, gridLabel)
	pieces := (len(columns) + gridColumns - 1) / gridColumns
	for piece := range pieces {
		from := piece * len(columns) / pieces
		to := (piece + 1) * len(columns) / pieces
		grid := Grid{Corner: corner, Columns: labels[from:to]}
		for _, label := range grid.Columns {
			grid.Turned = grid.Turned || (width(label)+1)*len(grid.Columns) > uprightRoom
		}
		for r, name := range rows {
			row := GridRow{Name: name}
			marked := false
			for column := from; column < to; column++ {
				m := mark(r, column)
				row.Marks = append(row.Marks, m)
				marked = marked || m != Mark{}
			}
			if marked {
				grid.Rows = append(grid.Rows, row)
			}
		}
		grids = append(grids, grid)
	}
	return grids
}
