package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// sampleRecords from the top of a file decide its separator and its header.
	sampleRecords = 100
	mostColumns   = 2000 // SQLITE_MAX_COLUMN
)

// layout is where the table stands in a file.
type layout struct {
	first   record   // the header, or with HeaderAbsent the first row
	body    []record // the sample of rows below it
	width   int
	lengths []int // the lengths of a sound record, counting empty cells past the table's edge
}

var errSampled = errors.New("enough records")

func (j *job) findLayout() error {
	var sample []record
	var extents, lengths []int
	err := j.scan("checking", func(r record) error {
		if len(sample) == sampleRecords {
			return errSampled
		}
		sample = append(sample, record{r.line, slices.Clone(r.cells)})
		extents = append(extents, extent(r.cells))
		lengths = append(lengths, len(r.cells))
		for _, cell := range r.cells {
			if err := j.checkText(r.line, cell); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, errSampled) {
		return err
	} else if len(sample) == 0 {
		return errors.New("there is nothing to import: no row holds any text")
	}

	top := 0
	if j.options.Skip == 0 && j.options.Header != HeaderAbsent {
		width, _ := commonest(extents)
		top = countTitles(sample, width)
	}
	for _, title := range sample[:top] {
		j.note("skipped %s, above the header: %s", j.place(title.line), excerpt(title.cells...))
	}
	first := sample[top]
	body := sample[top+1:]
	if j.options.Header != HeaderAbsent {
		rows := body
		if len(sample) < sampleRecords {
			rows = body[:max(0, len(body)-j.options.SkipLast)]
		}
		unnamed, err := j.lacksFirstName(first, rows)
		if err != nil {
			return err
		}
		if unnamed {
			first.cells = slices.Insert(first.cells, 0, "")
		}
	}
	width := extent(first.cells)
	if j.options.Header == HeaderAbsent {
		width = len(first.cells)
		if j.isSheet {
			width = slices.Max(extents)
		}
	}
	if width > mostColumns {
		return tooWide(j.place(first.line), width)
	}
	usual, _ := commonest(lengths[top:])
	j.layout = layout{
		first:   first,
		body:    body,
		width:   width,
		lengths: []int{width, len(first.cells), max(usual, width)},
	}
	return nil
}

func tooWide(place string, width int) error {
	return fmt.Errorf("%s has %d columns, and SQLite allows %d: export one row per response instead",
		place, width, mostColumns)
}

// countTitles counts the records above the header: those that fill at most
// half the table's width, and narrow ones that a blank line sets apart.
func countTitles(sample []record, width int) int {
	top := 0
	for i, r := range sample[:len(sample)-1] {
		filled := len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" }))
		narrow := extent(r.cells) < width
		sparse := 2*filled <= width && (narrow || width > 2)
		if !narrow && !sparse {
			break
		}
		if sparse && top == i || sample[i+1].line > r.line+1 {
			top = i + 1
		}
	}
	return top
}

// commonest returns the most frequent value, the largest of them on a tie.
func commonest(values []int) (value, count int) {
	counts := map[int]int{}
	for _, v := range values {
		counts[v]++
		if counts[v] > count || counts[v] == count && v > value {
			value = v
			count = counts[v]
		}
	}
	return value, count
}

// checkText refuses what a wrong encoding leaves behind.
func (j *job) checkText(line int, cell string) error {
	if j.options.Encoding != "" && strings.ContainsRune(cell, utf8.RuneError) {
		return fmt.Errorf("%s is not %s text at %s: give --encoding another name", j.place(line), j.options.Encoding,
			excerpt(cell))
	}
	if !utf8.ValidString(cell) || strings.IndexByte(cell, 0) >= 0 {
		return fmt.Errorf("%s is not UTF-8 text at %.40q: name the file's encoding, as in --encoding windows-1252, "+
			"gbk or utf-16le", j.place(line), cell)
	}
	return nil
}
