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

// call writes a call of a function whose arguments are SQL.
func call(function string, arguments ...string) string {
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

// Caps on the shell's memory, as flags of ulimit. Go reserves much that it never touches.
const (
	smallCap = "-d 409600"
	largeCap = "-d 1536000"
)

// expectRefusal runs the shell under a cap. Past that, or its cap on processor time, it would die with no message of
// psyql's.
func expectRefusal(t *testing.T, memoryCap, from, words string) {
	t.Helper()
	capped := fmt.Sprintf(`ulimit %s; ulimit -t 30; GOMAXPROCS=2 exec "$@"`, memoryCap)
	c := command(t, "sh", "-c", capped, "sh", shell, examples,
		"CREATE TEMP VIEW ring AS SELECT * FROM irt_bank('ring')", "SELECT * FROM "+from)
	printed, _ := c.CombinedOutput()
	if c.ProcessState.ExitCode() != 1 || !strings.Contains(string(printed), words) {
		t.Errorf("%s: %v, with %.500s", from, c.ProcessState, printed)
	}
}

func TestLimitsRefuseBeforeTheyCost(t *testing.T) {
	t.Parallel()
	const guessAndSlip = ", 0.1 AS guess, 0.1 AS slip"
	for words, from := range map[string]string{
		"28 attributes and the limit for classes=estimate is 20": call("dina_fit", "'ecpe'",
			"'SELECT DISTINCT item, item AS attribute FROM ecpe'", "'classes=estimate'"),
		"29 attributes into one block and the limit is 20": call("dina_fit", "'ecpe'",
			"'SELECT item, item AS attribute FROM ecpe_q UNION SELECT item, 0 FROM ecpe_q'", "'classes=blocks'"),
		"40 attributes and the limit for a row per profile is 20": call("cdm_classes",
			numbered("i AS item, json_array('a' || i) AS attributes"+guessAndSlip, 40), "'classes=uniform'"),
		"11 attributes and the limit for model gdina is 10": call("gdina_fit",
			"'SELECT * FROM lsat WHERE item = ''L1'''", numbered("'L1' AS item, i AS attribute", 11)),
		"limit is 50 score categories": call("irt_fit",
			"'SELECT person, item, person AS score FROM lsat'", "'model=gpcm'"),
		"61 score categories and the limit is 50": call("irt_bank",
			numbered("1 AS item, 'gpcm' AS model, json_group_array(i) AS steps", 60)),
		"9 deep in each other's sources and the limit is 8": "irt_bank('ring')",
	} {
		expectRefusal(t, smallCap, from, words)
	}
	for words, from := range map[string]string{
		"items and the limit is 1000000": call("irt_fit", numbered("1 AS person, i AS item, 1 AS score", noEnd)),
		"the limit is 1000000 items":     call("irt_bank", numbered("i AS item, 0 AS b", noEnd)),
		"the limit for a table about items is 4000000": call("psyql_next", "'{}'", "irt_fit('lsat')",
			"'from=' || "+numbered("i AS item", noEnd)),
	} {
		expectRefusal(t, largeCap, from, words)
	}
}

func TestEndlessSourcesStopAtMaxMemory(t *testing.T) {
	t.Parallel()
	for columns, options := range map[string]string{
		"i AS person, 1 AS item, i % 2 AS score":               "'model=2pl'",
		"printf('%2000d', i) AS person, 1 AS item, 1 AS score": "'model=2pl'",
		"1 AS person, 1 AS item, i % 2 AS score":               "'repeats=all'",
		"1 AS person, 1 AS item, 'essay ' || i AS answer":      "'repeats=all', 'key=SELECT 1 AS item, 1 AS key'",
	} {
		from := call("irt_fit", numbered(columns, noEnd), options, "'max_memory=30MiB'")
		expectRefusal(t, smallCap, from, "the limit is 30 MiB")
	}
}

func TestLargeModelsAreRefusedBeforeTheyAreMade(t *testing.T) {
	t.Parallel()
	manyBlocks := "i AS item, json_array('a' || i, 'b' || (i / 19)) AS attributes, 0.1 AS guess, 0.1 AS slip"
	for _, from := range []string{
		call("dina_fit", numbered("i / 600 AS person, i % 600 AS item, i % 7 < 4 AS score", 6000),
			numbered("i - 1 AS item, i % 20 AS attribute", 600), "'classes=estimate'"),
		call("cdm_mastery", `'{"1": 1}'`, numbered(manyBlocks, 12000), "'classes=blocks'"),
		"irt_fit('ecpe', 'method=mcmc', 'draws=10000000')",
	} {
		expectRefusal(t, smallCap, from, "GiB of working memory")
	}
}

func TestMaxMemoryHeedsTheProcessesLimits(t *testing.T) {
	t.Parallel()
	onlyOnLinux(t)
	endless := numbered("printf('%2000d', i) AS person, 1 AS item, 1 AS score", noEnd)
	for _, memoryCap := range []string{smallCap, "-v 2500000"} {
		expectRefusal(t, memoryCap, call("irt_fit", endless), "of working memory and the limit is")
	}
	// These draws take over 1 GiB, which the option allows and the cap does not.
	const draws = "irt_fit('ecpe', 'method=mcmc', 'draws=1000000', 'max_memory=100GiB')"
	expectRefusal(t, smallCap, draws, "this process has only")
}
