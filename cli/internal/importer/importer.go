// Package importer loads text files and workbooks into tables. It reads a file
// twice, first to learn every column's type and then to insert the rows, so a
// late "007" is no surprise and memory does not grow with a text file.
package importer

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/psyql/psyql/cli/internal/database"
)

// Header says whether the first row of the table holds column names.
type Header int

// The ways to treat the first row.
const (
	HeaderChecked Header = iota // names, unless they look like data, which is an error
	HeaderPresent
	HeaderAbsent
)

// Options settle what a file leaves open. The zero value suits most files.
type Options struct {
	Encoding  string // a name from the WHATWG Encoding Standard; a byte-order mark wins
	Separator rune   // 0 finds it; a space stands for any run of spaces and tabs
	Widths    []int  // of fixed columns, in characters; a negative one is left out
	Decimal   byte   // '.', ',' or 0 to find it
	Sheet     string
	Header    Header
	RowNames  bool     // the header lacks the first column's name
	Skip      int      // lines above the table; 0 finds them
	SkipLast  int      // rows below the table
	Fill      bool     // short rows end in NULLs
	Text      []string // columns that stay text whatever they hold

	// Progress, if set, is told of the bytes or rows done in each stage.
	Progress func(stage string, done, total int64)
}

// Result tells what an import did.
type Result struct {
	Rows  int64
	Notes []string // decisions that the user should know of
}

// Import loads the file at path into a table, which it creates if need be. If
// it fails, the database is as it was.
func Import(ctx context.Context, db *database.DB, path, table string, options Options) (Result, error) {
	if options.Progress == nil {
		options.Progress = func(string, int64, int64) {}
	}
	if options.Widths != nil && options.Header == HeaderChecked {
		options.Header = HeaderAbsent // a column one character wide has no room for a name
	}
	open := openText
	switch strings.ToLower(filepath.Ext(path)) {
	case ".xlsx", ".xlsm":
		open = openSheet
	case ".xls", ".ods", ".numbers":
		return Result{}, fmt.Errorf("%s: this kind of workbook cannot be read: save it as .xlsx or CSV", path)
	}
	file, err := open(ctx, path, options)
	if err != nil {
		return Result{}, err
	}
	defer file.close()
	job := &job{source: file, options: options}
	if err := job.run(ctx, db, table); err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, err)
	}
	return job.result, nil
}

// record is one row of a file, with the space around its cells trimmed.
type record struct {
	line  int
	cells []string
}

// source is a file that can be read more than once.
type source struct {
	// scan visits the records that are not blank. It may reuse their slices.
	scan  func(stage string, visit func(record) error) error
	close func()
	// usesPoint is true where "1.234" is a fraction and "1,2" may be a list.
	usesPoint bool
	// isSheet is true for a workbook, whose rows end at their last filled cell.
	isSheet bool
	// sample holds the first lines of a text file, as they are.
	sample []string
}

// job is one import in progress.
type job struct {
	source
	options Options
	layout  layout
	columns []column
	result  Result
}

func (j *job) run(ctx context.Context, db *database.DB, table string) error {
	if err := j.findLayout(); err != nil {
		return err
	}
	if err := j.surveyColumns(ctx); err != nil {
		return err
	}
	if err := j.nameColumns(); err != nil {
		return err
	}
	target, creation, err := j.planTable(ctx, db, table)
	if err != nil {
		return err
	}
	return db.Atomically(ctx, func() error {
		if creation != "" {
			if err := db.Write(ctx, creation); err != nil {
				return err
			}
		}
		return j.insertRows(ctx, db, target)
	})
}

func (j *job) note(format string, args ...any) {
	j.result.Notes = append(j.result.Notes, fmt.Sprintf(format, args...))
}

func (j *job) place(line int) string {
	if j.isSheet {
		return fmt.Sprint("row ", line)
	}
	return fmt.Sprint("line ", line)
}

// excerpt quotes the start of some cells for a message.
func excerpt(cells ...string) string {
	const most = 60
	text := []rune(strings.Join(cells[:extent(cells)], ", "))
	if len(text) > most {
		text = append(text[:most], '…')
	}
	return fmt.Sprintf("%q", string(text))
}

// extent counts the cells up to the last that holds anything.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// trim removes the space around each cell, and reports whether any is filled.
func trim(cells []string) bool {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return extent(cells) > 0
}
