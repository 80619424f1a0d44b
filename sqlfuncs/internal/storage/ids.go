package storage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// Ids keep their spelling only in a column with no type: a numeric column turns
// '007' into 7, and '1.10' into 1.1. But SQLite can use no index on a column
// with no type for a join to an INTEGER column, which then takes quadratic
// time. No one column does both. The tables therefore hold each id both ways,
// and the views show the one that suits the database.

// idWords lists, for each id that large tables are joined on, the words that mark its column in users' tables.
var idWords = map[string]string{
	"item":  `'["item", "question", "problem", "task", "题"]'`,
	"rater": `'["rater", "marker", "judge"]'`,
}

func (c Column) hasNumber() bool { return c.Indexed && c.Type == function.ID && idWords[c.Name] != "" }

func (c Column) numberName() string { return c.Name + "_number" }

// intact is the SQL for whether the numeric column holds the same id as the one with no type.
func (c Column) intact() string {
	return fmt.Sprintf("%[1]s = +%[2]s OR %[1]s = CAST(%[2]s AS TEXT)", c.Name, c.numberName())
}

// guard fails a query that meets an id which the numeric column has changed. That
// takes a model stored by a connection with no [database.watch]. A view cannot
// raise an error, but SQLite's complaint about a bad JSON path quotes the path.
func (c Column) guard() string {
	advice := fmt.Sprintf("'run SELECT psyql_init() again, so that this view can show the %[1]s ' || %[1]s", c.Name)
	return fmt.Sprintf("(%s OR (SELECT 1 FROM json_each('{}', %s)))", c.intact(), advice)
}

// chooseNumeric reports whether the views should show an id as a number: where
// some table has that id in a numeric column, and no stored model has one like '007'.
func (db database) chooseNumeric(id string, views []View) (bool, error) {
	numericColumns, err := db.rows(fmt.Sprintf(`(SELECT name FROM %ssqlite_schema
		  WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'psyql_*' LIMIT -1) AS t
		CROSS JOIN pragma_table_info(t.name, ?2) AS c
		WHERE (c.type LIKE '%%INT%%' OR c.type LIKE 'NUM%%' OR c.type LIKE 'REAL')
		  AND EXISTS (SELECT 1 FROM json_each(%s) WHERE instr(lower(c.name), value))`, db.prefix, idWords[id]), "1")
	if err != nil || len(numericColumns) == 0 {
		return false, err
	}
	column := Column{Name: id}
	for _, v := range views {
		if !slices.Contains(v.indexedColumns(), column.numberName()) {
			continue
		}
		// Numbers sort before all text, and text that reads as a number before ':',
		// so the index finds the few to look at.
		changed, err := db.rows(fmt.Sprintf("(SELECT 1 FROM %s%s WHERE %s BETWEEN '' AND ':' AND NOT (%s) LIMIT 1)",
			db.prefix, v.table(), id, column.intact()), "1")
		if err != nil || len(changed) > 0 {
			return false, err
		}
	}
	return true, nil
}

// signal ends the triggers that store a model, and is what [database.watch] waits for.
func signal(first View) string {
	return "UPDATE " + first.table() + " SET family = family WHERE name = new.name;\n"
}

// watch has this connection choose again whenever it has stored a model. The
// trigger is temporary, since other connections may not have psyql loaded.
func (db database) watch(first View) error {
	return db.conn.Exec(fmt.Sprintf(
		"CREATE TEMP TRIGGER IF NOT EXISTS %s AFTER UPDATE ON %s%s BEGIN SELECT psyql_init(%s); END",
		source.Quote("psyql_ids_of_"+db.name), db.prefix, first.table(),
		"'"+strings.ReplaceAll(db.name, "'", "''")+"'"))
}
