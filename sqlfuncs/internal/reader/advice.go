package reader

import (
	"errors"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// Advise completes an error of reading, so that it is the only one. It tries
// the error's remedy on a sample of the rows, adds the remedy of the next error
// that it meets, and so on until the sample is read.
func (r Request) Advise(argument string, err error) error {
	var first *fault
	if !errors.As(err, &first) || first.settings == nil && first.revise == nil {
		return err
	}
	from, failed := r.open(argument)
	if failed == nil {
		from, failed = from.sample()
	}
	if errors.Is(failed, host.ErrInterrupted) {
		return failed
	}
	if failed == nil {
		r.complete(first, from)
	}
	var replaced []string
	for _, s := range first.settings {
		if (option.Spec{Key: s.key}).Typed(r.Options) != "" {
			replaced = append(replaced, s.key+"=")
		}
	}
	if replaced != nil {
		note := "that takes the place of your " + listed(replaced)
		first.advice = strings.TrimSuffix(note+"; "+first.advice, "; ")
	}
	return err
}

// mostTrials exceeds the number of kinds of fault that one table can have.
const mostTrials = 12

func (r Request) complete(first *fault, from table) {
	if sample, held := from.rows.(*heldRows); held && first.revise != nil {
		first.revise(sample)
	}
	if first.settings == nil {
		return
	}
	for range mostTrials {
		next := r.try(first.settings, from)
		if next == nil {
			return
		}
		known := func(s setting) bool { return slices.Contains(first.settings, s) }
		if !slices.ContainsFunc(next.settings, func(s setting) bool { return !known(s) }) {
			first.advice = "after that, " + next.Error()
			return
		}
		for _, assumption := range next.assumptions {
			first = first.mend(assumption)
		}
		first = first.mend("", next.settings...)
	}
}

// try reads a table with further settings, and returns what is still wrong.
func (r Request) try(settings []setting, from table) *fault {
	for _, s := range settings {
		r.Options, _ = option.Spec{Key: s.key}.Set(r.Options, s.value) // with no Check it cannot fail
		if s.key == "model" {
			r.PartialCredit = ""
		}
	}
	finish, err := r.read(from)
	if err == nil {
		_, err = finish()
	}
	var f *fault
	if err != nil && !errors.As(err, &f) {
		return &fault{problem: err.Error()}
	}
	return f
}

// sampleCells bounds the time that advice takes. It holds any class's export whole.
const sampleCells = 500_000

// sample returns the first rows of a table, in memory.
func (t table) sample() (table, error) {
	if _, isJSON := t.rows.(answers); isJSON {
		return t, nil
	}
	kept := &heldRows{width: len(t.header)}
	enough := errors.New("enough")
	err := t.Scan(t.header.Indices(), func(cells *host.Cells) error {
		for i := range cells.Len() {
			kept.cells.Append(cells.At(i))
		}
		if kept.cells.Len() > sampleCells {
			return enough
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		return t, err
	}
	t.rows = kept
	return t, nil
}

// heldRows is rows in memory. Their rowids count from 1.
type heldRows struct {
	cells host.Cells
	width int
}

func (h *heldRows) Scan(columns []int, receive func(*host.Cells) error) error {
	var chosen host.Cells
	for row := range h.cells.Len() / h.width {
		for _, column := range columns {
			if column == source.RowID {
				chosen.Append(host.Int(row + 1))
			} else {
				chosen.Append(h.cells.At(row*h.width + column))
			}
		}
	}
	return receive(&chosen)
}
