// Package storage creates the table psyql_models and the views of the models in it.
//
// A view that read the JSON would read it again for each row of a join. So each
// view shows an indexed table, which triggers on psyql_models keep up to date.
// All of it is plain SQL, for tools that have no extension. It has no CHECK on
// the JSON and no ->> operator, since a SQLite that refused either would refuse
// the whole database.
package storage

import (
	"fmt"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// View declares a view. Its expressions see one row of psyql_models as m, whose JSON is valid.
type View struct {
	Name string
	// Families are those whose models the view shows. The first view shows all, and must have a column family.
	Families []string
	// Columns are those after the model's name.
	Columns []Column
	// Joins turn the model into rows, and Where, unless it is empty, keeps some of them.
	Joins []string
	Where string
	// Patch, unless it is nil, completes the rows.
	Patch *Patch
}

// Patch adds members to a column of JSON objects, from an array in the model whose elements each name an item.
// It is a statement of its own, since a join would read the array again for each row.
type Patch struct {
	Column, Array string
	// Value is the SQL for the members, as an object. It sees the array's [Element].
	Value string
}

// Element is the SQL for an element of a [Patch]'s array.
const Element = "e.value"

// Column is one column of a view.
type Column struct {
	Name string
	Type function.Type
	// Value is the SQL that gives it.
	Value string
	// Indexed says that reports look rows up by it.
	Indexed bool
	// hidden keeps it out of the view.
	hidden bool
}

// Model is the SQL for the model's JSON without its items, and Items the arguments of json_each for those. SQLite
// keeps a copy of a text for each mention of it until the trigger ends, and the items of a bank can take megabytes.
const (
	Model = "m.json"
	Items = "m.whole, '$.items'"
)

// Extract returns the SQL for a member of a JSON object.
func Extract(object, path string) string {
	return fmt.Sprintf("json_extract(%s, '$.%s')", object, path)
}

// Part returns the SQL for an object or an array in the model, or NULL where a damaged model has another type.
// Text that is no JSON would make the JSON functions fail.
func Part(path, jsonType string) string {
	return fmt.Sprintf("CASE json_type(%s, '$.%s') WHEN '%s' THEN %s END", Model, path, jsonType, Extract(Model, path))
}

// Member returns the column for the member of the same name.
func Member(object, name string, kind function.Type) Column {
	return Column{Name: name, Type: kind, Value: Extract(object, name)}
}

// Each joins the elements of an array, as alias.value. CROSS JOIN fixes the
// order, so that the array is read once, and not once a row.
func Each(array, alias string) string {
	return fmt.Sprintf("CROSS JOIN json_each(%s) AS %s", array, alias)
}

// EachOf joins the elements of an array that is a member of an earlier join's element.
// An element that is no object, in a damaged model, gives no rows.
func EachOf(parent, member, alias string) string {
	return Each(fmt.Sprintf("CASE %[1]s.type WHEN 'object' THEN %[1]s.value END, '$.%s'", parent, member), alias)
}

// tablePrefix starts the names of the tables behind the views, and of their indexes and triggers.
const tablePrefix = "psyql_rows_"

func (v View) table() string { return tablePrefix + strings.TrimPrefix(v.Name, "psyql_") }

func (v View) tableBody() string {
	columns := []string{"name TEXT"}
	for _, c := range v.Columns {
		columns = append(columns, strings.TrimSpace(source.Quote(c.Name)+" "+string(c.Type)))
		if c.hasNumber() {
			columns = append(columns, c.numberName()+" NUMERIC")
		}
	}
	return "(" + strings.Join(columns, ", ") + ")"
}

// indexedColumns lists the columns of the table that have an index together with the model's name.
func (v View) indexedColumns() (names []string) {
	for _, c := range v.Columns {
		if c.Indexed {
			names = append(names, c.Name)
		}
		if c.hasNumber() {
			names = append(names, c.numberName())
		}
	}
	return names
}

// viewBody shows each id that large tables are joined on in its chosen form, and any other as an expression.
func (v View) viewBody(forms map[string]idForm) string {
	columns := []string{"name"}
	var guards []string
	for _, c := range v.Columns {
		if c.hidden {
			continue
		}
		form := asStored
		if c.hasNumber() {
			form = forms[c.Name]
		} else if c.Type == function.ID {
			form = asExpression
		}
		value, condition := c.shown(form)
		columns = append(columns, value)
		if condition != "" {
			guards = append(guards, c.guard(condition))
		}
	}
	body := " AS SELECT " + strings.Join(columns, ", ") + " FROM " + v.table()
	if guards != nil {
		body += " WHERE " + strings.Join(guards, " AND ")
	}
	return body
}

// modelRows is some rows with the columns of psyql_models: how to name one, and the FROM clause if that needs any.
type modelRows struct{ row, from string }

// newModel is the row that a trigger is about.
var newModel = modelRows{row: "new"}

// seen returns the query, as m, for the models that a view shows.
func (v View) seen(schema string, models modelRows, first View) string {
	json := fmt.Sprintf("CAST(%s.json AS TEXT)", models.row)
	// The first view has read each model's family already. A damaged model has
	// no row in it, and so cannot break a view of the others.
	wanted := fmt.Sprintf("json_valid(%s)", json)
	if v.Name != first.Name {
		wanted = fmt.Sprintf("%s.name IN (SELECT name FROM %s%s WHERE family IN ('%s'))",
			models.row, schema, first.table(), strings.Join(v.Families, "', '"))
	}
	columns := fmt.Sprintf("%[1]s.name AS name, json_remove(%[2]s, '$.items') AS json, %[2]s AS whole, "+
		"%[1]s.saved_at AS saved_at", models.row, json)
	// LIMIT keeps SQLite from merging this query into the outer one, which could then meet a damaged model.
	return fmt.Sprintf("(SELECT %s%s WHERE %s LIMIT -1) AS m", columns, models.from, wanted)
}

// fill returns the statements that add the rows of some models.
func (v View) fill(schema string, models modelRows, first View) string {
	values := []string{"m.name"}
	for _, c := range v.Columns {
		values = append(values, c.Value)
		if c.hasNumber() {
			values = append(values, c.Value)
		}
	}
	from := v.seen(schema, models, first)
	statement := fmt.Sprintf("INSERT INTO %s%s SELECT\n  %s\nFROM %s",
		schema, v.table(), strings.Join(values, ",\n  "), strings.Join(append([]string{from}, v.Joins...), "\n  "))
	if v.Where != "" {
		statement += "\nWHERE " + v.Where
	}
	return statement + ";\n" + v.patch(schema, from)
}

// patch returns the statement that applies the view's [Patch] to the rows of some models, or the empty text.
func (v View) patch(schema, models string) string {
	if v.Patch == nil {
		return ""
	}
	patches := fmt.Sprintf(
		"SELECT m.name AS owner, %s AS id, %s AS members FROM %s %s WHERE e.type = 'object' LIMIT -1",
		Extract(Element, "item"), v.Patch.Value, models, Each(Model+", '$."+v.Patch.Array+"'", "e"))
	return fmt.Sprintf("UPDATE %s%s SET %s = json_patch(members, coalesce(%[3]s, '{}'))\n"+
		"FROM (%s) WHERE name = owner AND item = id;\n", schema, v.table(), v.Patch.Column, patches)
}
