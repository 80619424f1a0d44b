// Package table lays out the report's tables: those that a reader can sort
// without a script, and grids that fit a phone and a sheet of paper.
package table

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// MostColumns is the number of columns that the style sheet can sort by.
const MostColumns = 16

// Table is a sortable table. Each heading holds two radio buttons, and each row
// carries its rank in every column, from which the style sheet sets its order.
type Table struct {
	// Name groups the radio buttons.
	Name     string
	Headings []Heading
	Rows     []Row
}

// Lengths in rems, from which the room that a table needs is judged.
const (
	perCharacter = 0.55
	padding      = 2 // with the mark for sorting
	proseRoom    = 7
	pictureRoom  = 7
	mostNameRoom = 10
)

// NameRoom returns the width in rems that keeps the rows' names on one line, unless they are long.
func (t *Table) NameRoom() int {
	longest := 0
	for _, row := range t.Rows {
		longest = max(longest, width(row.Cells[0].Text))
	}
	return min(mostNameRoom, int(perCharacter*float64(longest))+padding)
}

// Room returns about how wide the table must be, in rems. With less, each row becomes a card.
func (t *Table) Room() int {
	room := float64(t.NameRoom())
	for c := 1; c < len(t.Headings); c++ {
		needed := longestWord(t.Headings[c].Title)
		for _, row := range t.Rows {
			switch cell := row.Cells[c]; {
			case t.Headings[c].Prose:
				needed = max(needed, proseRoom)
			case cell.Range != nil:
				needed = max(needed, perCharacter*float64(width(cell.Text))+pictureRoom)
			default:
				needed = max(needed, longestWord(cell.Text))
			}
		}
		room += needed + padding
	}
	return int(room)
}

func longestWord(text string) (rems float64) {
	for word := range strings.FieldsSeq(text) {
		rems = max(rems, perCharacter*float64(width(word)))
	}
	return rems
}

// width is that of a text in Latin characters. One of three bytes, as in Chinese, is twice as wide.
func width(text string) int { return (len(text) + utf8.RuneCountInString(text)) / 2 }

// Heading is the head of a column.
type Heading struct {
	Title string
	// Prose says that the cells hold words, which wrap, and not figures.
	Prose    bool
	Sortable bool
}

// Row is one row. Its first cell names it.
type Row struct {
	Cells []Cell
	Ranks template.CSS
}

// Cell is some text, with a link, tags or a picture.
type Cell struct {
	Text string
	// Key is what the column sorts by. NaN comes last in either direction.
	Key    float64
	Anchor string
	Tags   []Tag
	Range  *Range
}

// Tag is a short label in a style.
type Tag struct{ Style, Label string }

// Range pictures an estimate within its interval. All three are shares of the picture's width.
type Range struct{ Low, At, High float64 }

// Bounded reports whether there is an interval to draw.
func (r Range) Bounded() bool { return r.Low < r.High }

// Number is a cell with a figure.
func Number(x float64, decimals int) Cell { return Cell{Text: words.Number(x, decimals), Key: x} }

// Percent is a cell with a share.
func Percent(share float64) Cell { return Cell{Text: words.Percent(share), Key: share} }

// Count is a cell with a whole number.
func Count(n int) Cell { return Cell{Text: words.Count(n), Key: float64(n)} }

// Text is a cell that does not sort.
func Text(text string) Cell { return Cell{Text: text, Key: math.NaN()} }

func (c Cell) filled() bool { return c.Text != "" && c.Text != words.Dash || c.Tags != nil }

// Column makes one cell from each thing that a table lists.
type Column[T any] struct {
	title string
	prose bool
	cell  func(T) Cell
}

// Figures is a column of figures.
func Figures[T any](title string, cell func(T) Cell) Column[T] {
	return Column[T]{title: title, cell: cell}
}

// Prose is a column of words.
func Prose[T any](title string, cell func(T) Cell) Column[T] {
	return Column[T]{title: title, prose: true, cell: cell}
}

// New lists things in the given order. A column with nothing in it is left out,
// so that one list of columns serves every kind of model.
func New[T any](name string, things []T, columns ...Column[T]) *Table {
	t := &Table{Name: name, Rows: make([]Row, len(things))}
	cells := make([]Cell, len(things))
	for c, column := range columns {
		for i, thing := range things {
			cells[i] = column.cell(thing)
		}
		if c > 0 && !slices.ContainsFunc(cells, Cell.filled) {
			continue
		}
		for i, cell := range cells {
			t.Rows[i].Cells = append(t.Rows[i].Cells, cell)
		}
		t.Headings = append(t.Headings, Heading{Title: column.title, Prose: column.prose})
	}
	t.rank()
	return t
}

// rank writes each row's place in each column as the CSS properties --k1, --k2, …
func (t *Table) rank() {
	ranks := make([]strings.Builder, len(t.Rows))
	for c := range t.Headings {
		var keyed []int
		for i, row := range t.Rows {
			if !math.IsNaN(row.Cells[c].Key) {
				keyed = append(keyed, i)
			}
		}
		// Rounding keeps the last bits of a sum from deciding between equals.
		key := func(i int) float64 { return math.Round(1e6 * t.Rows[i].Cells[c].Key) }
		slices.SortStableFunc(keyed, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
		for place, i := range keyed {
			fmt.Fprintf(&ranks[i], "--k%d:%d;", c+1, place)
		}
		t.Headings[c].Sortable = len(keyed) > 0 && len(t.Rows) > 1
	}
	for i := range t.Rows {
		t.Rows[i].Ranks = template.CSS(ranks[i].String())
	}
}
