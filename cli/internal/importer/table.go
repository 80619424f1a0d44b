package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/cli/internal/database"
)

// planTable returns the table's name as SQL, and the statement that creates it. If the table exists, there is no such
// statement, and the file's columns are matched to the table's.
func (j *job) planTable(ctx context.Context, db *database.DB, table string) (target, creation string, err error) {
	target = database.QuoteName(table)
	var schema any // NULL searches them all, as an unqualified name does
	if prefix, name, qualified := strings.Cut(table, "."); qualified {
		schemas, err := db.List(ctx, "SELECT name FROM pragma_database_list UNION SELECT 'temp'")
		if err != nil {
			return "", "", err
		}
		if slices.ContainsFunc(schemas, sameName(prefix)) {
			schema = prefix
			table = name
			target = database.QuoteName(prefix) + "." + database.QuoteName(name)
		}
	}
	existing, err := db.Texts(ctx, "SELECT name, upper(type) FROM pragma_table_info(?, ?)", table, schema)
	if err != nil {
		return "", "", err
	}
	if len(existing) > 0 {
		return target, "", j.matchTable(table, existing)
	}
	if err := j.settleTypes(); err != nil {
		return "", "", err
	}
	definitions := make([]string, len(j.columns))
	for i, c := range j.columns {
		definitions[i] = strings.TrimSpace(database.QuoteName(c.name) + " " + c.declaredType())
	}
	return target, fmt.Sprintf("CREATE TABLE %s(%s)", target, strings.Join(definitions, ", ")), nil
}

// matchTable pairs columns by name, or by position if the file names none.
// existing holds the name and the declared type of each of the table's.
func (j *job) matchTable(table string, existing [][]string) error {
	names := make([]string, len(existing))
	for i, declaration := range existing {
		names[i] = declaration[0]
	}
	if j.options.Header == HeaderAbsent && len(j.columns) != len(names) {
		return fmt.Errorf("the file has %s but table %s has %d: %s", plural(len(j.columns), "column"), table,
			len(names), strings.Join(names, ", "))
	}
	var numeric []*column
	for i := range j.columns {
		c := &j.columns[i]
		match := i
		if j.options.Header != HeaderAbsent {
			match = slices.IndexFunc(names, sameName(c.name))
			if match < 0 {
				return fmt.Errorf("table %s has no column %q, only %s: rename it, import into a new table, "+
					"or give --skip 1 --noheader to match by position",
					table, c.name, strings.Join(names, ", "))
			}
		}
		c.name = names[match]
		switch affinityOf(existing[match][1]) {
		case makesText:
			c.keepText = true
		case makesNumbers:
			numeric = append(numeric, c)
		}
	}
	if err := j.settleTypes(); err != nil {
		return err
	}
	for _, c := range numeric {
		changed := c.code
		if changed.line == 0 && c.point.nonNumber.line == 0 {
			changed = c.point.counterexample()
		}
		if c.decimal == 0 && changed.line != 0 {
			return fmt.Errorf("%s on %s would turn into a number in column %s of table %s: "+
				"declare that column TEXT, or import into a new table",
				excerpt(changed.cell), j.place(changed.line), c.name, table)
		}
	}
	return nil
}

// affinity is what a column does to the values put in it.
type affinity int

const (
	keepsValues affinity = iota
	makesText
	makesNumbers
)

// affinityOf follows https://sqlite.org/datatype3.html#determination_of_column_affinity.
func affinityOf(declared string) affinity {
	has := func(part string) bool { return strings.Contains(declared, part) }
	switch {
	case has("INT"):
		return makesNumbers
	case has("CHAR") || has("CLOB") || has("TEXT"):
		return makesText
	case has("BLOB") || declared == "":
		return keepsValues
	}
	return makesNumbers
}
