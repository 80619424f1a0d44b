package reader

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// wideGatherer gathers rows of one person each. It looks at the first rows
// before it takes any, to find further headers and columns that are not items.
// It holds the last rows back, to find a row of averages among them.
type wideGatherer struct {
	*gatherer
	held    host.Cells
	started bool
	// headings is the number of rows still to be passed over as further headers.
	headings int
	// summarised says that a row of averages or totals has been met.
	summarised bool
	// ranks names the columns that were left out, since they only rank the persons.
	ranks []string
	row   []response.Cell
	// counts holds the number of each symbol on each item, in the rows so far.
	counts [][]int32
	// idle holds the rows that have nothing but skipped items.
	idle []idleRow
}

type idleRow struct {
	person   int32
	cells    []response.Cell
	occasion occasion
}

const (
	// headRows is enough rows to tell what a column holds.
	headRows = 200
	// tailRows is room for a mean, an SD, a minimum and the like, under the last person.
	tailRows = 8
)

func newWideGatherer(g *gatherer) *wideGatherer { return &wideGatherer{gatherer: g} }

func (w *wideGatherer) take(cells *host.Cells) error {
	width := len(w.columns)
	if !w.started {
		hold(&w.held, cells, 0)
		if w.held.Len() < (headRows+tailRows)*width {
			return nil
		}
		if err := w.start(); err != nil {
			return err
		}
		cells = &host.Cells{}
	}
	if cells.Len() < tailRows*width {
		hold(&w.held, cells, 0)
		cells = new(w.held)
	} else if err := w.takeRows(&w.held, w.held.Len()); err != nil {
		return err
	}
	tail := cells.Len() - tailRows*width
	w.held = host.Cells{}
	hold(&w.held, cells, tail)
	return w.takeRows(cells, tail)
}

// hold appends the cells from an index on.
func hold(held, cells *host.Cells, from int) {
	for i := from; i < cells.Len(); i++ {
		held.Append(cells.At(i))
	}
}

// start decides from the rows held which columns are items.
func (w *wideGatherer) start() error {
	w.started = true
	if err := w.survey(); err != nil {
		return err
	}
	w.items.isBlank = host.Blank // an item may well be headed NA
	for i, item := range w.sheet.items {
		if int(w.items.index(host.Text(item.name))) != i {
			return fmt.Errorf("%s has a blank or repeated column name '%s'; give each item's column a name of its own",
				w.name, item.name)
		}
		if item.outOf > 0 {
			w.scorer.noteFullMark(int32(i), item.outOf)
		}
	}
	w.counts = make([][]int32, len(w.sheet.items))
	return w.marker.alignKey(w.items.ids)
}

// flush takes the rows that were held back.
func (w *wideGatherer) flush() error {
	if !w.started {
		if err := w.start(); err != nil {
			return err
		}
	}
	width := len(w.columns)
	for row := 0; row < w.held.Len(); row += width {
		left := (w.held.Len() - row) / width
		if left <= tailRows && w.summarises(&w.held, row) {
			if err := w.summaryFault(&w.held, row, left); err != nil {
				return err
			}
			continue
		}
		if err := w.takeRow(&w.held, row); err != nil {
			return err
		}
	}
	w.keepIdle()
	return w.charge()
}

// takeRows takes the rows that start before a cell.
func (w *wideGatherer) takeRows(cells *host.Cells, end int) error {
	for row := 0; row < end; row += len(w.columns) {
		if err := w.takeRow(cells, row); err != nil {
			return err
		}
	}
	return nil
}

func (w *wideGatherer) takeRow(cells *host.Cells, row int) error {
	if w.labelledSummary(cells, row) {
		return w.summaryFault(cells, row, 0)
	}
	w.rows++
	if w.headings > 0 {
		w.headings--
		return nil
	}
	if w.repeatsTitles(cells, row) {
		return nil
	}
	person, err := w.personOf(cells, row)
	if person == blank {
		return err
	}
	if err := w.noteRow(cells, row, person); err != nil {
		return err
	}
	state := ""
	if w.sheet.state != absent {
		state = source.Bare(cells.At(row + w.sheet.state).Text)
	}
	if unfinishedStates[state] {
		return nil
	}
	answered, err := w.readItems(cells, row)
	if len(w.row) == 0 || err != nil {
		return err
	}
	o, err := w.occasionOf(cells, row, person)
	if !answered && !finishedStates[state] {
		w.idle = append(w.idle, idleRow{person, slices.Clone(w.row), o})
		w.scorer.bytes += bytesPerID + 4*len(w.row)
		return err
	}
	for _, cell := range w.row {
		w.keep(person, cell, o)
	}
	return err
}

// repeatsTitles reports whether a row is the header again, as where files were joined end to end.
func (w *wideGatherer) repeatsTitles(cells *host.Cells, row int) bool {
	for _, item := range w.sheet.items {
		if cells.Kinds[row+item.place] != response.Text || cells.At(row+item.place).Text != w.title(item.place) {
			return false
		}
	}
	return len(w.sheet.items) > 1
}

// personOf returns a row's person. It is blank for a row that has neither a person nor an answer.
func (w *wideGatherer) personOf(cells *host.Cells, row int) (int32, error) {
	if w.person == absent {
		return w.persons.index(host.Int(w.rows)), nil
	}
	if person := w.persons.at(cells, row+w.person); person != blank {
		return person, nil
	}
	for _, item := range w.sheet.items {
		if v := cells.At(row + item.place); !isNobody(v) {
			return blank, fmt.Errorf("row %d of %s has %s for item '%s', and %s for the person in %s; "+
				"fill in the id, or leave the row out with WHERE",
				w.rows, w.name, v, item.name, cells.At(row+w.person), w.title(w.person))
		}
	}
	return blank, nil
}

// readItems sets w.row, and reports whether some item was not skipped.
func (w *wideGatherer) readItems(cells *host.Cells, row int) (answered bool, err error) {
	w.row = w.row[:0]
	for item := range w.sheet.items {
		at := row + w.sheet.items[item].place
		symbol := w.scorer.known(cells.Kinds[at], cells.Bits[at])
		if symbol == irregular || w.marker != nil {
			symbol, err = w.symbolOf(cells, at, int32(item))
			if err != nil {
				return false, err
			}
		}
		if symbol == notGiven {
			continue
		}
		w.row = append(w.row, response.NewCell(item, symbol))
		answered = answered || symbol != skipped
		for symbol >= len(w.counts[item]) {
			w.counts[item] = append(w.counts[item], 0)
		}
		w.counts[item][symbol]++
	}
	return answered, nil
}

// keepIdle decides what a row of nothing but skipped items is. Where wrong
// answers have a code of their own, it is an attempt that was opened and never
// answered, which is no attempt. Where a skip is the only way to be wrong, as
// with ticks and blanks, it is a real zero, unless its person has another row.
func (w *wideGatherer) keepIdle() {
	if w.idle == nil || w.hasWrongAnswers() {
		return
	}
	sizes := w.answers.sizes(len(w.persons.ids))
	for _, row := range w.idle {
		if sizes[row.person] > 0 {
			continue
		}
		sizes[row.person] = len(row.cells)
		for _, cell := range row.cells {
			w.keep(row.person, cell, row.occasion)
		}
	}
}

// hasWrongAnswers reports whether some answer is wrong without being skipped.
func (w *wideGatherer) hasWrongAnswers() bool {
	if w.marker != nil || lowestOption.Get(w.Values) != 0 {
		return true
	}
	return slices.ContainsFunc(w.counts, func(counts []int32) bool { return len(counts) > 0 && counts[0] > 0 })
}
