// Package workbook reads and writes xlsx files. It is the only importer of
// excelize.
package workbook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// ReadSheet visits the rows of a sheet, or of the only one with content if name
// is empty. Numbers come in full whatever their format shows, except that
// padding zeros are kept; dates come in ISO form and booleans as TRUE or FALSE.
func ReadSheet(ctx context.Context, path, name string, visit func(row int, cells []string)) error {
	book, err := excelize.OpenFile(path)
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return err
	} else if err != nil {
		return fmt.Errorf("%s is not a readable workbook (%w): save it again as .xlsx with no password, "+
			"or rename it .csv if it is text", path, err)
	}
	name, err = chooseSheet(book, name)
	if err == nil {
		err = readRows(ctx, book, name, visit)
	}
	err = errors.Join(err, book.Close())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func chooseSheet(book *excelize.File, name string) (string, error) {
	sheets := book.GetSheetList()
	if name != "" {
		if !slices.ContainsFunc(sheets, func(sheet string) bool { return strings.EqualFold(sheet, name) }) {
			return "", fmt.Errorf("there is no sheet %q: give --sheet one of %q", name, sheets)
		}
		return name, nil
	}
	sheets = slices.DeleteFunc(sheets, func(sheet string) bool {
		visible, err := book.GetSheetVisible(sheet)
		return err != nil || !visible || !hasContent(book, sheet)
	})
	switch len(sheets) {
	case 0:
		return "", errors.New("there is nothing to import: every visible sheet is empty")
	case 1:
		return sheets[0], nil
	}
	return "", fmt.Errorf("several sheets have content: give --sheet one of %q", sheets)
}

// hasContent is false too for a sheet that has no rows to read, as a chart.
func hasContent(book *excelize.File, sheet string) bool {
	rows, err := book.Rows(sheet)
	if err != nil {
		return false
	}
	defer func() { _ = rows.Close() }() // reading the chosen sheet reports its errors
	for rows.Next() {
		if cells, err := rows.Columns(); err != nil || len(cells) > 0 {
			return true
		}
	}
	return false
}

// readRows walks the sheet twice in step. excelize does not tell a streamed
// cell's type, but it follows from how the stored and the shown text differ.
func readRows(ctx context.Context, book *excelize.File, sheet string, visit func(int, []string)) (err error) {
	if err := simplifyFormats(book); err != nil {
		return err
	}
	stored, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stored.Close()) }()
	shown, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shown.Close()) }()

	for row := 1; stored.Next() && shown.Next(); row++ {
		cells, storedErr := stored.Columns(excelize.Options{RawCellValue: true})
		texts, shownErr := shown.Columns()
		if err := errors.Join(storedErr, shownErr, ctx.Err()); err != nil {
			return err
		}
		for i := range min(len(cells), len(texts)) {
			cells[i] = cellText(cells[i], texts[i])
		}
		visit(row, cells)
	}
	return stored.Error()
}

func cellText(stored, shown string) string {
	if stored == shown {
		return stored
	}
	value, storedErr := strconv.ParseFloat(stored, 64)
	_, shownErr := strconv.ParseFloat(shown, 64)
	switch {
	case shown == clock:
		seconds := int64(math.Round(value * 24 * 60 * 60))
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	case storedErr != nil || shownErr != nil: // a boolean or a date
		return strings.TrimSuffix(shown, " 00:00:00")
	case strings.Trim(stored, "-0123456789") != "":
		return strconv.FormatFloat(value, 'f', -1, 64)
	case shown[0] == '0':
		return shown
	}
	return stored // every digit of a long id
}
