package sqlfuncs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

func psyqlInit() *function.Function {
	return &function.Function{
		Name: "psyql_init", Help: "Creates the table psyql_models and its views, where they are missing.", Example: "SELECT psyql_init()",
		Arguments: []function.Argument{{Name: "schema", Help: "The attached database to create them in; main if left out.", Optional: true}},
		Scalar: func(c *function.Call) (host.Value, error) {
			if c.Conn.Depth() > 1 {
				return host.Null, errors.New("it writes, and a source must be read-only; call it in a statement of its own")
			}
			if err := c.Conn.Exec(storageSQL(source.Quote(append(c.Arguments, "main")[0]))); err != nil {
				return host.Null, err
			}
			return host.Text("ok"), nil
		},
	}
}

// storageSQL is plain SQL that a tool with no extension can read. It has no
// CHECK on the JSON and no ->> operator, since a SQLite that refused either
// would refuse the whole database.
func storageSQL(schema string) string {
	sql := "CREATE TABLE IF NOT EXISTS " + schema + ".psyql_models(name TEXT PRIMARY KEY NOT NULL, json TEXT NOT NULL, saved_at TEXT DEFAULT CURRENT_TIMESTAMP);"
	for _, v := range views() {
		sql += fmt.Sprintf("\nCREATE VIEW IF NOT EXISTS %s.%s AS SELECT m.name AS name,\n  %s\nFROM psyql_models AS m%s\nWHERE %s;",
			schema, v.name, strings.Join(v.columns, ",\n  "), v.joins, v.where)
	}
	return sql
}

type view struct {
	name         string
	columns      []string
	joins, where string
}

// wholeModel is NULL for a damaged row, which then cannot break a view of the others.
const wholeModel = "CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END"

// extract selects a member of a JSON object as a column of its type.
func extract(object, name string, kind function.Type) string {
	value := fmt.Sprintf("json_extract(%s, '$.%s')", object, name)
	if kind != function.ID {
		value = fmt.Sprintf("CAST(%s AS %s)", value, kind)
	}
	return value + " AS " + source.Quote(name)
}

// members selects 'name TYPE' pairs from a JSON object.
func members(object, list string) (columns []string) {
	for member := range strings.SplitSeq(list, ", ") {
		name, kind, _ := strings.Cut(member, " ")
		columns = append(columns, extract(object, name, function.Type(kind)))
	}
	return columns
}

// declaredColumns selects a fit's columns, each by the given function.
func declaredColumns[R any](fields []function.Field[R], selection func(function.Column) string) (columns []string) {
	for _, field := range fields {
		columns = append(columns, selection(field.Column))
	}
	return columns
}

func views() []view {
	// CROSS JOIN fixes the order, so that each model's JSON is read once, not once a row.
	each := func(object, path, alias string) string {
		return fmt.Sprintf("\n  CROSS JOIN json_each(%s, '%s') AS %s", object, path, alias)
	}
	family := func(name string) string { return "json_extract(" + wholeModel + ", '$.family') = '" + name + "'" }
	items := each(wholeModel, "$.items", "i")
	fromItem := func(c function.Column) string { return extract("i.value", c.Name, c.Type) }
	irtColumn := func(c function.Column) string {
		if moment, ok := strings.CutPrefix(c.Name, "pop_"); ok {
			return fmt.Sprintf("CAST(CASE WHEN coalesce(json_type(p.value, '$.groups'), json_type(p.value, '$.nodes')) IS NULL THEN json_extract(p.value, '$.%s') END AS REAL) AS %s", moment, c.Name)
		}
		return fromItem(c)
	}
	patternColumn := func(c function.Column) string {
		if c.Name == "item" || c.Name == "model" || c.Name == "attributes" {
			return fromItem(c)
		}
		return extract("p.value", c.Name, c.Type)
	}
	summary := members("m.json", "family TEXT, model TEXT, n_persons INTEGER, n_items INTEGER, n_responses INTEGER, n_parameters INTEGER, "+
		"loglik REAL, aic REAL, bic REAL, iterations INTEGER, converged INTEGER, version TEXT")
	return []view{
		{"psyql_fits", append(summary, "m.saved_at AS saved_at"), "", "json_valid(m.json)"},
		{"psyql_irt_items", declaredColumns(irtColumns(), irtColumn), each(wholeModel, "$", "p") + items, family("irt") + " AND p.key = 'population'"},
		{"psyql_dina_items", declaredColumns(dinaColumns(), fromItem), items, family("cdm") + " AND json_extract(i.value, '$.model') IN ('dina', 'dino')"},
		{"psyql_gdina_items", append(declaredColumns(patternColumns(), patternColumn), extract("i.value", "q_prob", function.Real)), items + each("i.value", "$.patterns", "p"), family("cdm") + " AND p.type = 'object'"},
		{"psyql_attributes", members("a.value", "attribute TEXT, prevalence REAL, flags TEXT"), each(wholeModel, "$.population.attributes", "a"), family("cdm")},
		{"psyql_item_attributes", append(members("i.value", "item"), "CAST(a.value AS TEXT) AS attribute"), items + each("i.value", "$.attributes", "a"), family("cdm")},
		{"psyql_groups", members("g.value", "group, n INTEGER, mean REAL, sd REAL, reference INTEGER, flags TEXT"), each(wholeModel, "$.population.groups", "g"), family("irt")},
	}
}
