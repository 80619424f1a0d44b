package importer

import (
	"context"
	"slices"
	"strings"
	"unicode"
)

// example is a cell that a message can point to.
type example struct {
	line int // 0 if there is none
	cell string
}

func (e *example) keepFirst(line int, cell string) {
	if e.line == 0 {
		*e = example{line, strings.Clone(cell)}
	}
}

// reading is what a column's cells come to under one decimal mark.
type reading struct {
	numbers   int     // that are not plain integers
	real      bool    // some number is not whole
	nonNumber example // the first cell that is no number

	// Together these tell question 1.10 from question 1.1.
	padded       example // the longest fraction that ends in a needless zero
	paddedDigits int
	fewestDigits int
}

func (r *reading) add(line int, cell string, decimal byte) bool {
	var n number
	if !n.parse(cell, decimal) {
		r.nonNumber.keepFirst(line, cell)
		return false
	}
	r.numbers++
	r.real = r.real || !n.whole()
	if digits := len(strings.TrimRight(n.fraction, "0")); digits > 0 && n.exponent == "" {
		if r.fewestDigits == 0 || len(n.fraction) < r.fewestDigits {
			r.fewestDigits = len(n.fraction)
		}
		if digits < len(n.fraction) && len(n.fraction) > r.paddedDigits {
			r.padded = example{line, strings.Clone(cell)}
			r.paddedDigits = len(n.fraction)
		}
	}
	return true
}

// counterexample is the cell that keeps the column from being numbers, if any.
func (r *reading) counterexample() example {
	if r.nonNumber.line == 0 && r.paddedDigits > r.fewestDigits {
		return r.padded
	}
	return r.nonNumber
}

// survey is what the first pass learns of a column.
type survey struct {
	filled, integers, placeholders int
	point, comma                   reading
	marked                         example // a number with a point or a comma in it
	code                           example // no number here, but one to SQLite: 007
}

// add takes a filled cell, and reports whether it is free text.
func (s *survey) add(line int, cell string) (isText bool) {
	s.filled++
	if _, ok := parsePlainInteger(cell); ok {
		s.integers++
		return false
	}
	if isPlaceholder(cell) {
		s.placeholders++
		return false
	}
	isNumber := s.point.add(line, cell, '.')
	// Once the comma is ruled out, its count only serves to word a note.
	if !isNumber || s.comma.nonNumber.line == 0 {
		isNumber = s.comma.add(line, cell, ',') || isNumber
	}
	if isNumber {
		if s.marked.line == 0 && strings.ContainsAny(cell, ".,") {
			s.marked.keepFirst(line, cell)
		}
		return false
	}
	if s.code.line == 0 && sqliteWouldConvert(cell) {
		s.code.keepFirst(line, cell)
	}
	return true
}

func (s *survey) under(decimal byte) *reading {
	if decimal == ',' {
		return &s.comma
	}
	return &s.point
}

// holdsNumbers reports whether the column is numbers under a decimal mark.
func (s *survey) holdsNumbers(decimal byte) bool {
	return s.filled > s.placeholders && s.under(decimal).counterexample().line == 0
}

func (j *job) surveyColumns(ctx context.Context) error {
	j.columns = make([]column, j.layout.width)
	repeats, err := j.eachRow(ctx, "checking", func(r record) error {
		j.result.Rows++
		if j.result.Rows == 1 && !slices.ContainsFunc(r.cells, hasLetterOrDigit) {
			j.note("%s is taken as data, though it looks like part of the header: %s", j.place(r.line),
				excerpt(r.cells...))
		}
		for i, cell := range r.cells {
			if cell != "" && j.columns[i].add(r.line, cell) {
				if err := j.checkText(r.line, cell); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if len(repeats) > 0 {
		j.note("skipped %s of the header, the first on %s", plural(len(repeats), "repeat"), j.place(repeats[0]))
	}
	return err
}

func hasLetterOrDigit(cell string) bool {
	return strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
