package workbook

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/render"
	"github.com/psyql/psyql/cli/internal/temporary"
)

// exactIntegers bounds those that a spreadsheet, which keeps 15 digits, holds.
const exactIntegers = 1e15

// Writer gathers results into a workbook, a sheet for each.
type Writer struct {
	book   *excelize.File
	sheets int
	folder string // where excelize keeps large sheets
}

// NewWriter returns an empty workbook, which must be closed.
func NewWriter() (*Writer, error) {
	w := &Writer{}
	err := temporary.Create(func() (path string, err error) {
		w.folder, err = os.MkdirTemp("", "psyql-workbook-")
		return w.folder, err
	})
	if err != nil {
		return nil, err
	}
	w.book = excelize.NewFile(excelize.Options{TmpDir: w.folder})
	return w, nil
}

// Add writes a result to a new sheet, under a bold header that stays in view.
func (w *Writer) Add(rows driver.Rows) error {
	w.sheets++
	name := fmt.Sprint("Sheet", w.sheets)
	if _, err := w.book.NewSheet(name); err != nil {
		return err
	}
	sheet, err := w.book.NewStreamWriter(name)
	if err != nil {
		return err
	}
	bold, err := w.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	if err := sheet.SetPanes(&excelize.Panes{
		Freeze:      true,
		YSplit:      1,
		TopLeftCell: "A2",
		ActivePane:  "bottomLeft",
	}); err != nil {
		return err
	}
	names := rows.Columns()
	cells := make([]any, len(names))
	for i, name := range names {
		cells[i] = excelize.Cell{StyleID: bold, Value: name}
	}
	if err := sheet.SetRow("A1", cells); err != nil {
		return err
	}
	number := 1
	err = database.Each(rows, func(row []driver.Value) error {
		number++
		if number > excelize.TotalRows {
			return fmt.Errorf("a sheet holds at most %d rows: write a .csv file instead", excelize.TotalRows)
		}
		for i, value := range row {
			cells[i], err = cellValue(value)
			if err != nil {
				return fmt.Errorf("row %d, column %s: %w", number-1, names[i], err)
			}
		}
		return sheet.SetRow(fmt.Sprint("A", number), cells)
	})
	return errors.Join(err, sheet.Flush())
}

// cellValue turns what a spreadsheet has no number for into text. Text is
// stored as a string cell, which is never evaluated, even if it starts with =.
func cellValue(value driver.Value) (any, error) {
	switch v := value.(type) {
	case nil:
		return nil, nil
	case int64:
		if -exactIntegers < v && v < exactIntegers {
			return v, nil
		}
	case float64:
		if !math.IsInf(v, 0) {
			return v, nil
		}
	}
	text := render.Exact(value)
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return nil, fmt.Errorf("a cell holds at most %d characters: write a .csv or .json file instead",
			excelize.TotalCellChars)
	}
	return strings.ToValidUTF8(text, "\ufffd"), nil
}

// Save writes the workbook out.
func (w *Writer) Save(out io.Writer) error {
	return w.book.Write(out)
}

// Close removes the temporary files of large sheets.
func (w *Writer) Close() error {
	return errors.Join(w.book.Close(), temporary.Remove(w.folder))
}
