package importer

import (
	"context"
	"fmt"
	"slices"
)

// checkEvery is how many records pass between looks at Ctrl-C and the progress.
const checkEvery = 256

// eachRow visits the table's rows, each with one cell per column, and returns
// the lines that it left out for repeating the header.
func (j *job) eachRow(ctx context.Context, stage string, visit func(record) error) (repeatedHeaders []int, err error) {
	first := j.layout.first
	width := j.layout.width
	hasHeader := j.options.Header != HeaderAbsent
	var held []record // the last SkipLast rows so far
	count := 0
	err = j.scan(stage, func(r record) error {
		count++
		if count%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if hasHeader && r.line <= first.line {
			return nil
		}
		if j.options.SkipLast > 0 {
			held = append(held, record{r.line, slices.Clone(r.cells)})
			if len(held) <= j.options.SkipLast {
				return nil
			}
			r = held[0]
			held = held[1:]
		}
		if len(r.cells) != width {
			if err := j.checkLength(r); err != nil {
				return err
			}
			r.cells = append(r.cells, make([]string, max(0, width-len(r.cells)))...)[:width]
		}
		// Files that were joined end to end. A lone column may well hold its own name.
		if j.options.Header == HeaderChecked && width > 1 && slices.Equal(r.cells, first.cells[:width]) {
			repeatedHeaders = append(repeatedHeaders, r.line)
			return nil
		}
		return visit(r)
	})
	return repeatedHeaders, err
}

// checkLength refuses a row whose cells may have slid into the wrong columns.
func (j *job) checkLength(r record) error {
	width := j.layout.width
	length := len(r.cells)
	advice := "put quotes around a cell that holds the separator, name every column, " +
		"or give --skip N for lines above the header"
	switch {
	case extent(r.cells) > width && j.isSheet:
		advice = "name every column, or give --skip N for rows above the header"
	case extent(r.cells) > width:
	case j.isSheet || slices.Contains(j.layout.lengths, length) || length < width && j.options.Fill:
		return nil
	case length < width:
		advice = "give --fill to end short rows with NULLs, or --skip-last N for lines below the table"
	}
	return fmt.Errorf("%s has %s but %s has %d, in %s: %s",
		j.place(r.line), plural(length, "cell"), j.place(j.layout.first.line), width, excerpt(r.cells...), advice)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
