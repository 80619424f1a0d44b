//go:build unix

package hosts

import (
	"fmt"
	"strings"
	"testing"
)

// numbered is a source with a row for each i from 1 to the last, or with no end.
func numbered(columns string, last int) string {
	return fmt.Sprintf("'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) SELECT %s FROM n'",
		last, strings.ReplaceAll(columns, "'", "''"))
}

const noEnd = -1

// Past its cap on memory or processor time the shell would die, with no message of psyql's.
func TestLimitsRefuseBeforeTheyCost(t *testing.T) {
	t.Parallel()
	const small, large = 400, 1500 // MiB; Go reserves much that it never touches
	for name, limit := range map[string]struct {
		call      string
		mebibytes int
		words     string
	}{
		"attributes": {
			"dina_fit('ecpe', 'SELECT DISTINCT item, item AS attribute FROM ecpe')", small,
			"28 attributes and the limit is 20",
		},
		"attributes of a block": {
			"dina_fit('ecpe', 'SELECT item, item AS attribute FROM ecpe_q UNION SELECT item, 0 FROM ecpe_q', " +
				"'classes=blocks')", small, "29 attributes into one block and the limit is 20",
		},
		"attributes of a bank": {
			"cdm_classes(" + numbered("i AS item, json_array('a' || i) AS attributes, 0.1 AS guess, 0.1 AS slip",
				40) + ", 'classes=uniform')", small, "40 attributes and the limit is 20",
		},
		"attributes of an item": {
			"gdina_fit('SELECT * FROM lsat WHERE item = ''L1''', " + numbered("'L1' AS item, i AS attribute",
				11) + ")", small, "11 attributes and the limit for model gdina is 10",
		},
		"categories": {
			"irt_fit('SELECT person, item, person AS score FROM lsat', 'model=gpcm')", small,
			"limit of 50 score categories",
		},
		"categories of a bank": {
			"irt_bank(" + numbered("1 AS item, 'gpcm' AS model, json_group_array(i) AS steps", 60) + ")", small,
			"61 score categories and the limit is 50",
		},
		"items": {
			"irt_fit(" + numbered("1 AS person, i AS item, 1 AS score", noEnd) + ")", small,
			"items and the limit is 1000000",
		},
		"items of a bank": {
			"irt_bank(" + numbered("i AS item, 0 AS b", noEnd) + ")", large, "the limit is 1000000 items",
		},
		"rows about items": {
			"psyql_next('{}', irt_fit('lsat'), 'from=' || " + numbered("i AS item", noEnd) + ")", large,
			"the limit for a table about items is 4000000",
		},
		"depth": {"irt_bank('ring')", small, "9 deep in each other's sources and the limit is 8"},
		"memory for persons": {
			"irt_fit(" + numbered("i AS person, 1 AS item, i % 2 AS score", noEnd) + ", 'max_memory=30MiB')", small,
			"the limit is 30 MiB",
		},
		"memory for long ids": {
			"irt_fit(" + numbered("printf('%2000d', i) AS person, 1 AS item, 1 AS score",
				noEnd) + ", 'max_memory=30MiB')", small, "the limit is 30 MiB",
		},
		"memory for repeats": {
			"irt_fit(" + numbered("1 AS person, 1 AS item, i % 2 AS score",
				noEnd) + ", 'repeats=all', 'max_memory=30MiB')", small, "the limit is 30 MiB",
		},
		"memory for raw answers": {"irt_fit(" + numbered("1 AS person, 1 AS item, 'essay ' || i AS answer", noEnd) +
			", 'key=SELECT 1 AS item, 1 AS key', 'repeats=all', 'max_memory=30MiB')", small, "the limit is 30 MiB"},
		"memory for profiles": {
			"dina_fit(" + numbered("i / 600 AS person, i % 600 AS item, i % 7 < 4 AS score",
				6000) + ", " + numbered("i - 1 AS item, i % 20 AS attribute", 600) + ")", small, "the limit is 4 GiB",
		},
		"memory for blocks": {`cdm_mastery('{"1": 1}', ` +
			numbered("i AS item, json_array('a' || i, 'b' || (i / 19)) AS attributes, 0.1 AS guess, 0.1 AS slip",
				12000) +
			", 'classes=blocks')", small, "the limit is 4 GiB"},
		"memory for draws": {"irt_fit('ecpe', 'method=mcmc', 'draws=10000000')", small, "the limit is 4 GiB"},
	} {
		t.Run(name, func(t *testing.T) {
			capped := fmt.Sprintf(`ulimit -d %d; ulimit -t 30; GOMAXPROCS=2 exec "$@"`, limit.mebibytes<<10)
			c := command(t, "sh", "-c", capped, "sh", shell, examples,
				"CREATE TEMP VIEW ring AS SELECT * FROM irt_bank('ring')", "SELECT * FROM "+limit.call)
			printed, _ := c.CombinedOutput()
			if c.ProcessState.ExitCode() != 1 || !strings.Contains(string(printed), limit.words) {
				t.Errorf("%v, with %.500s", c.ProcessState, printed)
			}
		})
	}
}
