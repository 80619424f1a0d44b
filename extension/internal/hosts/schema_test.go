//go:build unix

package hosts

import (
	"path/filepath"
	"strings"
	"testing"
)

// A stranger's table calls psyql in its definition, and the host reads the schema before it loads the library.
func TestSchemaReadBeforeLoadingCannotRunFunctions(t *testing.T) {
	t.Parallel()
	for name, definition := range map[string]string{
		"generated column": "CREATE TABLE t(a, b AS (psyql_init()))",
		"check":            "CREATE TABLE t(a CHECK (psyql_init() IS NOT 7))",
	} {
		for _, load := range []string{".load " + library, "SELECT load_extension('" + library + "')"} {
			path := filepath.Join(t.TempDir(), "stranger.db")
			run(t, sqlite3(t), path, "CREATE TABLE t(a); INSERT INTO t VALUES (1)", "PRAGMA writable_schema = ON",
				"UPDATE sqlite_schema SET sql = '"+definition+"'")
			printed, _ := command(t, sqlite3(t), path, "SELECT count(*) FROM t", load,
				"SELECT * FROM t", "INSERT INTO t(a) VALUES (2)").CombinedOutput()
			tables := run(t, sqlite3(t), path, "SELECT name FROM sqlite_schema")
			if !strings.Contains(string(printed), "unsafe use of psyql_init()") || tables != "t\n" {
				t.Errorf("%s, after %s: printed %q, and left %q", name, load, printed, tables)
			}
		}
	}
}

func TestLoadingKeepsTheConnectionsState(t *testing.T) {
	t.Parallel()
	printed := run(t, sqlite3(t), ":memory:", "PRAGMA writable_schema = ON",
		"BEGIN; CREATE TEMP TABLE t AS SELECT 0 AS theta", ".load "+library,
		"PRAGMA writable_schema", "SELECT irt_prob(theta, 1, 0) FROM t", "COMMIT")
	expect(t, printed, "1", "0.5")
}

func TestShellWritesToATableWithAnFTS5Trigger(t *testing.T) {
	t.Parallel()
	printed := run(t, shell, "--list", ":memory:",
		"CREATE TABLE items(stem); CREATE VIRTUAL TABLE search USING fts5(stem)",
		"CREATE TRIGGER indexed AFTER INSERT ON items BEGIN INSERT INTO search VALUES (new.stem); END",
		"INSERT INTO items VALUES ('add two fractions')", "SELECT * FROM search('fractions')")
	expect(t, printed, "add two fractions")
}
