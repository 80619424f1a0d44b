package importer

import (
	"context"
	"fmt"

	"github.com/psyql/psyql/cli/internal/workbook"
)

// openSheet holds the sheet in memory: parsing its XML is too slow to repeat.
func openSheet(ctx context.Context, path string, options Options) (source, error) {
	if options.Encoding != "" || options.Separator != 0 || options.Widths != nil {
		return source{}, fmt.Errorf("--encoding, --separator and --widths are for text files, and %s is a workbook",
			path)
	}
	if options.Decimal == ',' {
		// A real number cell holding 1.234 would be read as 1234.
		return source{},
			fmt.Errorf("%s: --decimal comma is for text files: convert the cells to numbers, "+
				"or save the sheet as CSV", path)
	}
	var records []record
	err := workbook.ReadSheet(ctx, path, options.Sheet, func(row int, cells []string) error {
		options.Progress("opening", int64(row), 0)
		if row <= options.Skip || !trim(cells) {
			return nil
		}
		if width := extent(cells); width > mostColumns {
			return tooWide(fmt.Sprint("row ", row), width)
		}
		records = append(records, record{line: row, cells: cells})
		return nil
	})
	scan := func(stage string, visit func(record) error) error {
		for i, r := range records {
			options.Progress(stage, int64(i), int64(len(records)))
			if err := visit(r); err != nil {
				return err
			}
		}
		return nil
	}
	return source{scan: scan, close: func() {}, usesPoint: true, isSheet: true}, err
}
