package importer

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/psyql/psyql/cli/internal/database"
)

// batchValues go into one INSERT, which spreads the cost of calling C and of
// starting a statement over many rows.
const batchValues = 1024

func (j *job) insertRows(ctx context.Context, db *database.DB, target string) error {
	width := len(j.columns)
	batchRows := max(1, batchValues/width)
	fullBatch, err := db.Prepare(ctx, j.insertStatement(target, batchRows))
	if err != nil {
		return err
	}
	values := make([]driver.NamedValue, 0, batchRows*width)
	lines := make([]int, 0, batchRows)

	// A refused batch is undone whole, and is repeated row by row to find the line.
	insertSingly := func() error {
		for i, line := range lines {
			row := values[i*width:][:width]
			for k := range row {
				row[k].Ordinal = k + 1
			}
			if err := db.Write(ctx, j.insertStatement(target, 1), row...); err != nil {
				return fmt.Errorf("%s: %w", j.place(line), err)
			}
		}
		return nil
	}
	_, err = j.eachRow(ctx, "inserting", func(r record) error {
		for i := range j.columns {
			c := &j.columns[i]
			values = append(values, driver.NamedValue{Ordinal: len(values) + 1, Value: c.value(r.cells[c.position])})
		}
		lines = append(lines, r.line)
		if len(lines) < batchRows {
			return nil
		}
		err := fullBatch.Run(ctx, values)
		if database.IsConstraint(err) && db.InTransaction() {
			err = cmp.Or(insertSingly(), err)
		}
		values = values[:0]
		lines = lines[:0]
		return err
	})
	if err == nil {
		err = insertSingly()
	}
	return errors.Join(err, fullBatch.Close())
}

func (j *job) insertStatement(target string, rows int) string {
	names := j.names()
	for i, name := range names {
		names[i] = database.QuoteName(name)
	}
	row := "(?" + strings.Repeat(",?", len(names)-1) + ")"
	return fmt.Sprintf("INSERT INTO %s(%s) VALUES %s%s", target, strings.Join(names, ","), row,
		strings.Repeat(","+row, rows-1))
}
