package storage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

var models = object{
	kind: "TABLE",
	name: "psyql_models",
	body: "(name TEXT PRIMARY KEY NOT NULL, json TEXT NOT NULL, saved_at TEXT DEFAULT CURRENT_TIMESTAMP)",
}

// Init creates what a schema lacks of psyql_models and its views, and replaces
// what is outdated, in one transaction. Where all is in order it writes nothing.
func Init(conn host.Conn, schema string, views []View) error {
	db := database{conn: conn, name: schema, prefix: source.Quote(schema) + "."}
	db.callerWrites = isWriting(conn)
	existing, err := db.objects()
	if err != nil {
		return err
	}
	if !upToDate(existing, machinery(views)) {
		return db.atomically(func() error { return db.rebuild(existing, views) })
	}
	changes, err := db.viewChanges(existing, views)
	if err != nil || changes == "" {
		return err
	}
	return db.atomically(func() error { return conn.Exec(changes) })
}

// machinery lists the tables behind the views, their indexes, and the triggers that fill them.
func machinery(views []View) (objects []object) {
	var forgetOld, forgetNew, fill strings.Builder
	for _, v := range views {
		table := v.table()
		// The index on the name alone gives a model's rows in their own order.
		objects = append(objects,
			object{"TABLE", table, v.tableBody()},
			object{"INDEX", table + "_by_name", " ON " + table + "(name)"})
		for _, column := range v.indexedColumns() {
			body := fmt.Sprintf(" ON %s(%s, name)", table, source.Quote(column))
			objects = append(objects, object{"INDEX", table + "_by_" + column, body})
		}
		fmt.Fprintf(&forgetOld, "DELETE FROM %s WHERE name = old.name;\n", table)
		// REPLACE runs no trigger for the row that it deletes.
		fmt.Fprintf(&forgetNew, "DELETE FROM %s WHERE name = new.name;\n", table)
		fill.WriteString(v.fill("", newModel, views[0]))
	}
	fill.WriteString(signal(views[0]))
	trigger := func(event, statements string) object {
		body := fmt.Sprintf(" AFTER %s ON psyql_models BEGIN\n%sEND", strings.ToUpper(event), statements)
		return object{"TRIGGER", tablePrefix + "on_" + event, body}
	}
	return append(objects,
		trigger("insert", forgetNew.String()+fill.String()),
		trigger("update", forgetOld.String()+forgetNew.String()+fill.String()),
		trigger("delete", forgetOld.String()))
}

func upToDate(existing map[string]object, wanted []object) bool {
	return !slices.ContainsFunc(wanted, func(o object) bool { return existing[o.name] != o })
}

// rebuild makes the machinery afresh, and fills it from the stored models.
func (db database) rebuild(existing map[string]object, views []View) error {
	var sql strings.Builder
	if _, present := existing[models.name]; !present {
		sql.WriteString(db.create(models))
	}
	for _, name := range slices.Sorted(maps.Keys(existing)) {
		if strings.HasPrefix(name, tablePrefix) {
			sql.WriteString(db.drop(existing[name]))
		}
	}
	for _, o := range machinery(views) {
		sql.WriteString(db.create(o))
	}
	stored := modelRows{row: models.name, from: " FROM " + db.prefix + models.name}
	for _, v := range views {
		sql.WriteString(v.fill(db.prefix, stored, views[0]))
	}
	if !db.callerWrites {
		sql.WriteString(db.statistics(views))
	}
	if err := db.conn.Exec(sql.String()); err != nil {
		return err
	}
	changes, err := db.viewChanges(existing, views)
	if err != nil {
		return err
	}
	return db.conn.Exec(changes)
}

// statistics tells the query planner that a model has many rows. It would
// otherwise assume 10, and join a whole model to each row of a large table.
func (db database) statistics(views []View) string {
	const rows, rowsOfModel, rowsOfKey = 100_000, 10_000, 10
	// This creates sqlite_stat1 if it is missing, and reads it again, without looking at any table.
	reload := "ANALYZE " + db.prefix + "sqlite_schema;\n"
	var entries []string
	for _, v := range views[1:] {
		entries = append(entries, fmt.Sprintf("('%s', '%[1]s_by_name', '%d %d')", v.table(), rows, rowsOfModel))
		for _, column := range v.indexedColumns() {
			entries = append(entries,
				fmt.Sprintf("('%s', '%[1]s_by_%s', '%d %d 1')", v.table(), column, rows, rowsOfKey))
		}
	}
	return fmt.Sprintf("%sINSERT INTO %ssqlite_stat1 VALUES %s;\n%[1]s", reload, db.prefix, strings.Join(entries, ", "))
}

// viewChanges returns the statements that bring the views up to date.
func (db database) viewChanges(existing map[string]object, views []View) (string, error) {
	if err := db.watch(views[0]); err != nil {
		return "", err
	}
	forms := map[string]idForm{}
	for id := range idWords {
		form, err := db.chooseForm(id, views)
		if err != nil {
			return "", err
		}
		forms[id] = form
	}
	var sql strings.Builder
	for _, v := range views {
		wanted := object{"VIEW", v.Name, v.viewBody(forms)}
		present, taken := existing[v.Name]
		if present != wanted && (!taken || present.isOwnView()) {
			sql.WriteString(db.drop(wanted) + db.create(wanted))
		}
	}
	return sql.String(), nil
}

// isOwnView tells a view that some release of psyql made from a user's table or view of the same name.
func (o object) isOwnView() bool {
	const firstRelease = " AS SELECT m.name AS name,\n"
	return o.kind == "VIEW" && (strings.HasPrefix(o.body, firstRelease) || strings.Contains(o.body,
		" FROM "+tablePrefix))
}
