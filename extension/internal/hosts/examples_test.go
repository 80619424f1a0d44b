//go:build unix

package hosts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

// expectExample runs a program of docs/examples, which must print each row that the query gives in psyql's shell.
func expectExample(t *testing.T, query, program, file string, arguments ...string) {
	t.Helper()
	printed := run(t, program,
		append([]string{filepath.Join(root, "docs", "examples", file), library}, arguments...)...)
	rows := run(t, shell, "--list", examples, query)
	for row := range strings.SplitSeq(strings.TrimSpace(rows), "\n") {
		if row == "" || !strings.Contains(strings.Join(strings.Fields(printed), " "), row) {
			t.Errorf("%q is not in\n%s", row, printed)
		}
	}
}

func TestPythonExample(t *testing.T) {
	t.Parallel()
	expectExample(t, `SELECT printf('%s %.2f %.2f', item, a, b) FROM irt_fit('lsat') UNION ALL
		SELECT printf('%d %d %.2f', total, count(*), avg(theta)) FROM irt_eap('lsat', irt_fit('lsat')) GROUP BY total`,
		python(t, "pandas"), "abilities.py", sqltest.Testdata("lsat.csv"))
}

func TestRExample(t *testing.T) {
	t.Parallel()
	expectExample(t, `SELECT printf('%s %.2f', attribute, avg(p))
		FROM cdm_mastery('ecpe', dina_fit('ecpe', 'ecpe_q')) GROUP BY attribute`,
		rscript(t), "mastery.R", sqltest.Testdata("ecpe.csv"), sqltest.Testdata("ecpe_q.csv"))
}

func TestNodeExample(t *testing.T) {
	t.Parallel()
	node := find(t, "Node with better-sqlite3", []string{"node", "-e", "new (require('better-sqlite3'))(':memory:')"})
	expectExample(t, `SELECT printf('theta %.2f, se %.2f, next %s', theta, se, item)
		FROM irt_eap('{"L1": 1, "L2": 0}', irt_fit('lsat')), psyql_next('{"L1": 1, "L2": 0}', irt_fit('lsat'))`,
		node, "score.js", examples)
}
