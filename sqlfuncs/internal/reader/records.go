package reader

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// records is a JSON array with an object for each answer, read as a table in the long layout. Unlike the keys of one
// object, its elements keep their order and may repeat in every host language.
type records struct {
	header source.Header
	rows   []map[string]host.Value
}

// isRecords tells an array from a table's name in brackets.
func isRecords(argument string) bool {
	inside, opened := strings.CutPrefix(strings.TrimSpace(argument), "[")
	return opened && strings.IndexAny(strings.TrimSpace(inside), "{[]") == 0
}

// openRecords reads the answers as those of person 1, unless a member names the person.
func openRecords(argument string) (table, error) {
	r, err := parseRecords(argument)
	if err != nil {
		return table{}, fmt.Errorf(`the answers %s are not a JSON array such as [{"item": "q1", "score": 1}]: %w`,
			host.Text(argument), err)
	}
	t := table{name: "the JSON array", header: answersHeader, hasRowID: true, rows: answers("{}")}
	if len(r.rows) == 0 {
		return t, nil
	}
	if r.header.Usual(source.Persons) == nil {
		r.header = append(r.header, "person")
		for _, row := range r.rows {
			row["person"] = host.Int(1)
		}
	}
	t.header = r.header
	t.rows = r
	return t, nil
}

func parseRecords(text string) (*records, error) {
	// A table of SQLite has no more.
	const mostColumns = 2000
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	r := &records{}
	names := map[string]bool{}
	for decoder.More() {
		row := map[string]host.Value{}
		err := readObject(decoder, "member", func(name, value host.Value) {
			row[name.Text] = value
			names[name.Text] = true
		})
		if err != nil {
			return nil, fmt.Errorf("answer %d: %w", len(r.rows)+1, err)
		}
		if len(names) > mostColumns {
			return nil, fmt.Errorf("its objects have over %d different members", mostColumns)
		}
		r.rows = append(r.rows, row)
	}
	if _, err := decoder.Token(); err != nil {
		return nil, errNotClosed
	}
	r.header = slices.Sorted(maps.Keys(names))
	return r, checkEnd(decoder)
}

func (r *records) Scan(columns []int, receive func(*host.Cells) error) error {
	const rowsInBatch = 256
	rowid := 0
	for batch := range slices.Chunk(r.rows, rowsInBatch) {
		var cells host.Cells
		for _, row := range batch {
			rowid++
			for _, column := range columns {
				if column == source.RowID {
					cells.Append(host.Int(rowid))
				} else {
					cells.Append(row[r.header[column]])
				}
			}
		}
		if err := receive(&cells); err != nil {
			return err
		}
	}
	return nil
}
