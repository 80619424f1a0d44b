package extension_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/psyql/psyql/testdata/sqltest"
)

// Ids that are equal under one affinity or collation and not under another.
const awkwardIDs = `
CREATE TABLE ids(id);
INSERT INTO ids VALUES (7), ('007'), ('7.0'), (8), (2.5), ('1e1'), (10), ('ann'), ('ANN'), ('bo'), ('é'), ('😀'),
	(9007199254740993), (9007199254740992), (-1);
CREATE TABLE bank AS SELECT id AS item, rowid / 10.0 AS b FROM ids WHERE rowid IN (1, 2, 8, 9, 11);
CREATE TABLE answers AS SELECT id AS person, item, (ids.rowid + bank.rowid) % 3 = 0 AS score FROM ids, bank;
CREATE TABLE others(untyped, whole INTEGER, fraction REAL, words TEXT, anycase TEXT COLLATE NOCASE,
	padded TEXT COLLATE RTRIM);
INSERT INTO others SELECT id, id, id, id, id, id || ' ' FROM (SELECT id FROM ids UNION ALL VALUES (NULL), ('7'),
	(7.0), ('2.50'), (x'37'), (''), ('nobody'));
CREATE TABLE copy AS SELECT * FROM psyql_predict('answers', 'bank');`

// In each, F is the table function or its copy, and X is a column of others.
var joinShapes = []string{
	"SELECT o.rowid, f.* FROM others o JOIN F f ON f.person = o.X",
	"SELECT o.rowid, f.* FROM others o LEFT JOIN F f ON o.X = f.person",
	"SELECT o.rowid, f.person FROM others o LEFT JOIN F f ON f.item = +o.X AND f.score = 1",
	"SELECT o.rowid, f.expected FROM others o CROSS JOIN F f WHERE f.person = o.X AND f.item = o.X",
	"SELECT o.rowid, f.* FROM others o LEFT JOIN F f ON f.person IS o.X",
	"SELECT o.rowid, f.* FROM others o CROSS JOIN F f WHERE f.person = o.X COLLATE NOCASE",
	"SELECT o.rowid, f.* FROM others o CROSS JOIN F f WHERE f.person = o.X OR f.item = o.X",
	"SELECT o.rowid, f.* FROM others o LEFT JOIN F f ON f.person = o.X AND f.item = 7 OR f.person = 8 AND f.score = 0",
	"SELECT o.rowid, f.* FROM others o CROSS JOIN F f WHERE (f.person, f.item) = (o.X, 'ann')",
	"SELECT o.rowid, f.* FROM others o CROSS JOIN F f WHERE f.person IN (o.X, 7, '007')",
	"SELECT o.rowid, f.* FROM F f FULL JOIN others o ON f.person = o.X AND f.item = 7",
	"SELECT * FROM F WHERE person IN (SELECT X FROM others)",
	"SELECT * FROM F WHERE person IN (SELECT X FROM others) AND item IN (7, '007', 'ann')",
	"SELECT * FROM F WHERE (person, item) IN (SELECT +others.X, 7 FROM others)",
	"SELECT * FROM F WHERE person IN (SELECT X COLLATE NOCASE FROM others WHERE rowid = 8)",
	"SELECT * FROM F WHERE person IN (SELECT X FROM others WHERE 0)",
	"SELECT * FROM F WHERE person NOT IN (SELECT X FROM others WHERE rowid < 4)",
	"SELECT * FROM F WHERE person = 7 OR item = 'ANN' OR person = (SELECT X FROM others WHERE rowid = 2)",
	"SELECT rowid, (SELECT max(expected) FROM F f WHERE f.person = o.X), (SELECT count(*) FROM F f " +
		"WHERE f.item = o.X) FROM others o",
	"SELECT rowid, CASE WHEN rowid % 2 THEN (SELECT count(score) FROM F f WHERE f.person = o.X) END FROM others o",
	"SELECT rowid FROM others o WHERE EXISTS (SELECT 1 FROM F f WHERE f.person = o.X AND f.score = 1)",
	"SELECT a.person, b.item FROM others o JOIN F a ON a.person = o.X JOIN F b ON b.person = a.item " +
		"AND b.item = a.person",
	"SELECT person, item, count(*) OVER (PARTITION BY person) FROM F f JOIN others o ON f.item = o.X",
}

// SQLite 3.40 keeps the arguments from any table function that stands here.
var rightHandShapes = []string{
	"SELECT o.rowid, f.* FROM others o RIGHT JOIN F f ON f.person = o.X AND o.rowid < 5",
	"SELECT o.rowid, f.* FROM others o FULL JOIN F f ON f.person = o.X AND f.item = 7",
	"SELECT person, score FROM (SELECT X AS person FROM others) FULL JOIN F USING (person)",
}

func TestTableFunctionJoinsLikeItsCopy(t *testing.T) {
	for _, encoding := range []string{"UTF-8", "UTF-16be"} {
		db := sqltest.Open(t)
		sqltest.Exec(t, db, "PRAGMA encoding = '"+encoding+"'; PRAGMA automatic_index = OFF;"+awkwardIDs)
		shapes := slices.Concat(joinShapes, rightHandShapes)
		if strings.HasPrefix(sqltest.Value[string](t, db, "SELECT sqlite_version()"), "3.40.") {
			shapes = joinShapes
			expectError(t, db, "SELECT * FROM others RIGHT JOIN irt_bank('bank')", "the argument model is missing")
		}
		for _, shape := range shapes {
			for _, column := range strings.Fields("untyped whole fraction words anycase padded") {
				rows := func(from string) []string {
					query := strings.NewReplacer(" F ", " "+from+" ", ".X", "."+column, " X ", " "+column+" ", " X,",
						" "+column+",").Replace(shape)
					return slices.Sorted(strings.SplitSeq(mustRows(t, db, query), "\n"))
				}
				if got, want := rows("psyql_predict('answers', 'bank')"), rows("copy"); !slices.Equal(got, want) {
					t.Errorf("%s, X = %s, %s: got %d rows, and the copy gives %d", shape, column, encoding, len(got),
						len(want))
				}
			}
		}
	}
}

// A join that follows the result's order is served from rows read ahead, until it skips, repeats or respells an id.
func TestJoinInTheResultsOrderMatchesItsCopy(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Exec(t, db, `PRAGMA automatic_index = OFF;
		CREATE TABLE bank AS SELECT 'q' || key AS item, value AS b FROM json_each('[-1, -0.5, 0, 0.5, 1]');
		CREATE TABLE answers AS SELECT person, item, score FROM psyql_simulate('bank', 'persons=40');
		CREATE TABLE copy AS SELECT * FROM psyql_predict('answers', 'bank');`)
	shapes := []string{
		"SELECT o.rowid, f.* FROM asked o LEFT JOIN F f USING (person, item)",
		"SELECT o.rowid, f.expected FROM asked o LEFT JOIN F f ON f.person = o.person AND f.item = 'q2'",
		"SELECT o.rowid, f.expected FROM asked o LEFT JOIN F f ON f.person = o.person AND f.item IN (o.item, 'q2')",
		"SELECT rowid, (SELECT expected FROM F f WHERE f.person = o.person AND f.item = o.item) FROM asked o",
	}
	rapid.Check(t, func(r *rapid.T) {
		every := func(label string) int { return rapid.IntRange(1, 300).Draw(r, label) }
		sqltest.Exec(t, db, fmt.Sprintf(`DROP TABLE IF EXISTS asked;
			CREATE TABLE asked AS
			SELECT iif(c.rowid %% %d, person, person + 0.0) AS person, iif(c.rowid %% %d, item, upper(item)) AS item
			FROM copy c CROSS JOIN json_each('[0, 1]') again
			WHERE c.rowid %% %d AND NOT (again.value AND c.rowid %% %d)`,
			every("real"), every("capitals"), every("skipped"), every("repeated")))
		shape := rapid.SampledFrom(shapes).Draw(r, "shape")
		rows := func(from string) string { return mustRows(t, db, strings.Replace(shape, " F ", " "+from+" ", 1)) }
		if got, want := rows("psyql_predict('answers', 'bank')"), rows("copy"); got != want {
			r.Fatalf("got\n%s\nand the copy gives\n%s", got, want)
		}
	})
}

func TestLookUpInMoreRowsThanAnIndexCouldHold(t *testing.T) {
	db := sqltest.Open(t)
	const query = "SELECT person FROM psyql_simulate('SELECT 1 AS item, 0 AS b', 'persons=1000000000') " +
		"WHERE person = 5 LIMIT 1"
	if person := sqltest.Value[int](t, db, query); person != 5 {
		t.Errorf("got person %d", person)
	}
}

func TestLeftJoinLooksRowsUp(t *testing.T) {
	db := sqltest.Open(t)
	visits := 0
	sqltest.Load(t, db, "lsat")
	define(t, db, "visit", func(float64) bool { visits++; return true })
	found := sqltest.Value[int](t, db, `SELECT count(e.theta) FROM (SELECT DISTINCT person FROM lsat) s
		LEFT JOIN irt_eap('lsat', irt_fit('lsat')) e ON visit(e.theta) AND e.person = s.person`)
	if found != 1000 || visits != found {
		t.Errorf("found %d of 1000 persons in %d visits", found, visits)
	}
}
