package storage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// No one column suits every id and every join:
//
//   - A numeric column joins to any other by an index, but turns '007' into 7, and '1.10' into 1.1.
//   - A column with no type keeps each id, but SQLite uses no index on it for a join to an
//     INTEGER column, and does not find its 7 in a TEXT column that has '7'.
//   - An expression keeps each id and joins to any column, but never by an index.
//
// The tables therefore hold each id both ways, and the views show the form that suits the database.

// idForm is how the views show an id.
type idForm int

const (
	// asStored is the column with no type. It serves while every id is text.
	asStored idForm = iota
	// asText is the same, where the database writes numbers as text, so that an id which is a number needs a guard.
	asText
	asNumber
	asExpression
)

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

// shown returns the SQL for an id in a view, and the condition under which that is right, if it has one.
func (c Column) shown(form idForm) (value, condition string) {
	name := source.Quote(c.Name)
	switch form {
	case asText:
		return name, c.Name + " >= ''" // numbers sort before all text
	case asNumber:
		return c.numberName() + " AS " + name, c.intact()
	case asExpression:
		return "+" + name + " AS " + name, ""
	}
	return name, ""
}

// guard fails a query that meets an id which the view's form does not suit. That
// takes a model stored by a connection with no [database.watch]. A view cannot
// raise an error, but SQLite's complaint about a bad JSON path quotes the path.
func (c Column) guard(condition string) string {
	advice := fmt.Sprintf("'run SELECT psyql_init() again, so that this view can show the %[1]s ' || %[1]s", c.Name)
	return fmt.Sprintf("(%s OR (SELECT 1 FROM json_each('{}', %s)))", condition, advice)
}

// chooseForm returns the form that is right for the stored ids, and quickest for the database's tables.
func (db database) chooseForm(id string, views []View) (idForm, error) {
	// Numbers sort before all text, and text that reads as a number before ':', so the index finds the few to look at.
	numbers, err := db.storesAny(id, views, id+" < ''")
	if err != nil {
		return 0, err
	}
	changed := fmt.Sprintf("%s BETWEEN '' AND ':' AND NOT (%s)", id, Column{Name: id}.intact())
	spelt, err := db.storesAny(id, views, changed)
	switch {
	case err != nil:
		return 0, err
	case spelt && numbers:
		return asExpression, nil
	case spelt:
		return asText, nil
	case numbers:
		return asNumber, nil
	}
	return db.formForTables(id)
}

// formForTables returns the form that suits the columns in which the user's tables have an id.
func (db database) formForTables(id string) (idForm, error) {
	columns, err := db.rows(fmt.Sprintf(`(SELECT name FROM %ssqlite_schema
		  WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'psyql_*' LIMIT -1) AS t
		CROSS JOIN pragma_table_info(t.name, ?2) AS c
		WHERE EXISTS (SELECT 1 FROM json_each(%s) WHERE instr(lower(c.name), value))`, db.prefix, idWords[id]),
		"t.name", "c.name", "c.type LIKE '%INT%' OR c.type LIKE 'NUM%' OR c.type LIKE 'REAL'",
		"c.type LIKE '%TEXT%' OR c.type LIKE '%CHAR%'")
	if err != nil {
		return 0, err
	}
	form := asStored
	for _, c := range columns {
		table, column, isNumeric, isText := c[0].Text, c[1].Text, c[2].Bits == 1, c[3].Bits == 1
		if isNumeric {
			return asNumber, nil
		}
		if !isText || form == asText {
			continue
		}
		// The first rows show how a table writes its ids.
		numerals, err := db.rows(fmt.Sprintf(
			"(SELECT %s AS id FROM %s%s LIMIT 10) WHERE id GLOB '[0-9]*' AND id NOT GLOB '*[^0-9]*'",
			source.Quote(column), db.prefix, source.Quote(table)), "1")
		if err != nil {
			return 0, err
		}
		if numerals != nil {
			form = asText
		}
	}
	return form, nil
}

// storesAny reports whether some stored model has an id that meets a condition.
func (db database) storesAny(id string, views []View, condition string) (bool, error) {
	for _, v := range views {
		if !slices.Contains(v.indexedColumns(), Column{Name: id}.numberName()) {
			continue
		}
		first := fmt.Sprintf("(SELECT 1 FROM %s%s WHERE %s LIMIT 1)", db.prefix, v.table(), condition)
		found, err := db.rows(first, "1")
		if err != nil || len(found) > 0 {
			return len(found) > 0, err
		}
	}
	return false, nil
}

// signal ends the triggers that store a model, and is what [database.watch] waits for.
func signal(first View) string {
	return "UPDATE " + first.table() + " SET family = family WHERE name = new.name;\n"
}

// watch has this connection choose again whenever it has stored a model. The
// trigger is temporary, since other connections may not have psyql loaded.
// An attached database gets none: after DETACH it would make every ALTER TABLE fail.
func (db database) watch(first View) error {
	if db.callerWrites || !strings.EqualFold(db.name, "main") {
		return nil
	}
	readsOnly, err := db.rows("pragma_query_only WHERE query_only", "1")
	if err != nil || readsOnly != nil {
		return err
	}
	return db.conn.Exec(fmt.Sprintf(
		"CREATE TEMP TRIGGER IF NOT EXISTS psyql_ids_of_main AFTER UPDATE ON main.%s BEGIN SELECT psyql_init(); END",
		first.table()))
}
