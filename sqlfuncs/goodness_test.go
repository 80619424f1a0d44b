package sqlfuncs_test

import (
	"database/sql"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

// fitStudy is a true model of 20 items, and the call that fits its answers.
type fitStudy struct{ name, bank, options, fit string }

var fitStudies = []fitStudy{
	{"2PL", "0.8 + i % 4 * 0.3 AS a, i % 7 * 0.5 - 1.5 AS b", "", "irt_fit('answers')"},
	{
		"graded", "'grm' AS model, 1 + i % 3 * 0.3 AS a, json_array(i % 5 * 0.2 - 1.5, i % 5 * 0.2 - 0.4, " +
			"i % 5 * 0.2 + 0.7) AS steps", "", "irt_fit('answers', 'model=grm')",
	},
	{
		"DINA", "iif(i < 9, json_array('s' || (i % 3)), json_array('s' || (i % 3), " +
			"'s' || ((i + 1) % 3))) AS attributes, 0.1 + i % 3 * 0.05 AS guess, 0.15 AS slip",
		", 'classes=uniform'",
		"dina_fit('answers', 'SELECT item, value AS attribute FROM bank, json_each(attributes)')",
	},
}

func (s fitStudy) open(t testing.TB, items int) *sql.DB {
	db := sqltest.Open(t)
	sqltest.Exec(t, db, fmt.Sprintf(`CREATE TABLE answers(person, item, score); CREATE TABLE bank AS
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT %d) SELECT i AS item, %s FROM n`, items,
		s.bank))
	return db
}

func (s fitStudy) simulate(t testing.TB, db *sql.DB, persons, seed int) {
	sqltest.Exec(t, db, fmt.Sprintf(`DELETE FROM answers;
		INSERT INTO answers SELECT person, item, score FROM psyql_simulate('bank', 'persons=%d', 'seed=%d'%s)`,
		persons, seed, s.options))
}

// In 1,000 tests a rate of 5% has a standard error of 0.7%.
func TestFitStatisticsUnderATrueModel(t *testing.T) {
	for _, s := range fitStudies {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			db := s.open(t, 20)
			sqltest.Exec(t, db, "CREATE TABLE fits(p_value, flags, rmsd, chance_rmsd)")
			for seed := range 50 {
				s.simulate(t, db, 1000, seed)
				sqltest.Exec(t, db,
					"INSERT INTO fits SELECT p_value, flags, rmsd, chance_rmsd FROM psyql_item_fit('answers', "+s.fit+
						")")
			}
			rejected := sqltest.Value[float64](t, db, "SELECT total(p_value < 0.05) / 1000 FROM fits")
			flagged := sqltest.Value[int](t, db, "SELECT count(flags) FROM fits")
			t.Logf("%s: S-X² rejects %.3f, and %d of 1000 items are flagged", s.name, rejected, flagged)
			if rejected < 0.03 || rejected > 0.07 || flagged > 5 {
				t.Fail()
			}
		})
	}
}

// Under a true model M2 is χ², so over n tests the sum of (M2 − df)/√(2·df) has SD √n. Its bound is 3.5 of those.
func TestM2UnderATrueModel(t *testing.T) {
	const seeds = 40
	designs := map[string]string{
		"complete": "answers",
		"a fifth missing": "SELECT * FROM answers WHERE (person * 7919 + item * item * 104729 + person * item) % " +
			"101 >= 20",
		"booklets": "SELECT * FROM answers WHERE item % 3 <> person % 3",
		"weighted": "SELECT *, 1 + person % 4 * 2 AS w FROM answers",
	}
	for _, s := range fitStudies {
		for design, source := range designs {
			t.Run(s.name+", "+design, func(t *testing.T) {
				t.Parallel()
				db := s.open(t, 12)
				sqltest.Exec(t, db, "CREATE TABLE tests(z, p_value); CREATE TEMP VIEW given AS SELECT * FROM ("+source+
					")")
				weight := map[bool]string{true: ", 'weight=w'"}[design == "weighted"]
				fit := strings.Replace(strings.TrimSuffix(s.fit, ")"), "answers", "given", 1) + weight + ")"
				for seed := range seeds {
					s.simulate(t, db, 1000, seed)
					sqltest.Exec(t, db, fmt.Sprintf(`INSERT INTO tests
						SELECT (m2 - df) / sqrt(2 * df), p_value FROM psyql_model_fit('given', %s%s)`, fit, weight))
				}
				z := sqltest.Value[float64](t, db, "SELECT sum(z) / sqrt(count(z)) FROM tests")
				rejected := sqltest.Value[int](t, db, "SELECT sum(p_value < 0.05) FROM tests")
				t.Logf("%s: M2 rejects %d of %d; its mean is %.1f errors from df", t.Name(), rejected, seeds, z)
				if math.Abs(z) > 3.5 {
					t.Fail()
				}
			})
		}
	}
}

// The p-value is an approximation on 20 items, so its rate is held within half of the stated one. Averaging over
// the posterior may make it rarer still. Sampling adds an error of only 0.15% at the 5% level.
func TestPersonFitUnderATrueModel(t *testing.T) {
	for _, s := range fitStudies {
		db := s.open(t, 20)
		sqltest.Exec(t, db, "CREATE TABLE tests(p_value)")
		for seed := range 20 {
			s.simulate(t, db, 1000, seed)
			sqltest.Exec(t, db, "INSERT INTO tests SELECT p_value FROM psyql_person_fit('answers', 'bank'"+s.options+
				")")
		}
		for _, level := range []float64{0.05, 0.01} {
			rate := sqltest.Value[float64](t, db, "SELECT avg(p_value < ?) FROM tests", level)
			t.Logf("%s: person fit rejects %.4f at %g", s.name, rate, level)
			if rate > 1.5*level || rate < level/2 && s.name != "DINA" {
				t.Fail()
			}
		}
	}
}

// With the true parameters nothing is fitted away, so RMSD is as large as chance makes it.
func TestChanceRMSDAllowsForSmallSamples(t *testing.T) {
	for _, s := range fitStudies {
		db := s.open(t, 20)
		sqltest.Exec(t, db, "CREATE TABLE fits(flags, rmsd, chance_rmsd)")
		for seed := range 50 {
			s.simulate(t, db, 100, seed)
			sqltest.Exec(t, db, "INSERT INTO fits SELECT flags, rmsd, chance_rmsd FROM psyql_item_fit('SELECT * "+
				"FROM answers WHERE (person + item * item) % 4', 'bank'"+s.options+")")
		}
		ratio := sqltest.Value[float64](t, db, "SELECT sum(rmsd * rmsd) / sum(chance_rmsd * chance_rmsd) FROM fits")
		flagged := sqltest.Value[int](t, db, "SELECT sum(instr(coalesce(flags, ''), 'misfit') > 0) FROM fits")
		t.Logf("%s: RMSD² is %.2f times what chance gives, and %d of 1000 items are flagged", s.name, ratio, flagged)
		if ratio < 0.8 || ratio > 1.2 || flagged > 10 {
			t.Fail()
		}
	}
}

func TestFlagsCatchASpoiledItem(t *testing.T) {
	for _, s := range fitStudies {
		db := s.open(t, 20)
		for seed := range 5 {
			s.simulate(t, db, 1000, seed)
			// Item 3 gets the answers of other persons, and item 4 a reversed key.
			sqltest.Exec(t, db, `DROP TABLE IF EXISTS spoiled;
				CREATE TABLE spoiled AS SELECT iif(item = 3, person % 1000 + 1, person) AS person, item, CASE item
					WHEN 4 THEN (SELECT max(score) FROM answers) - score ELSE score END AS score FROM answers`)
			misfits := sqltest.Value[string](t, db,
				`SELECT group_concat(item) FROM (SELECT item FROM psyql_item_fit('spoiled', 'bank'`+s.options+`)
				WHERE flags = 'misfit' AND p_value < 1e-6 AND infit > 1.1 ORDER BY item)`)
			classical := sqltest.Value[string](t, db, `SELECT group_concat(item) FROM (SELECT item
				FROM ctt_items('spoiled')
				WHERE flags LIKE iif(item = 3, '%low_discrimination%', '%check_key%') ORDER BY item)`)
			if misfits != "3,4" || classical != "3,4" {
				t.Errorf("%s, seed %d: fit points to %s and classical analysis to %s; want 3,4", s.name, seed,
					misfits, classical)
			}
		}
	}
}

// BenchmarkAnalysis times each function on 100,000 × 60 beside SQLite's own scans of the same columns.
func BenchmarkAnalysis(b *testing.B) {
	db := fitStudies[0].open(b, 60)
	fitStudies[0].simulate(b, db, 100_000, 1)
	sqltest.Exec(b, db, "CREATE TABLE grouped AS SELECT *, person % 2 AS half FROM answers")
	timeQueries(b, db, [][2]string{
		{"scan", "SELECT sum(person), sum(item), sum(score) FROM answers"},
		{"ctt_items", "SELECT * FROM ctt_items('answers')"},
		{"ctt_test", "SELECT * FROM ctt_test('answers')"},
		{"ctt_options", "SELECT * FROM ctt_options('answers', 'key=SELECT item, 1 AS key FROM bank')"},
		{"item_fit", "SELECT * FROM psyql_item_fit('answers', 'bank')"},
		{"model_fit", "SELECT * FROM psyql_model_fit('answers', 'bank')"},
		{"report", "SELECT psyql_report('answers', 'bank')"},
		{"scan_with_group", "SELECT sum(person), sum(item), sum(score), sum(half) FROM grouped"},
		{"dif_mh", "SELECT * FROM dif_mh('grouped', 'group=half', 'focal=1')"},
	})
}

// BenchmarkModelFitOnALog has 12,000 persons who each answer 83 of 1,000 items, so that no two share a form.
func BenchmarkModelFitOnALog(b *testing.B) {
	db := fitStudies[0].open(b, 1000)
	sqltest.Exec(b, db, `INSERT INTO answers
		SELECT person, item, score FROM psyql_simulate('bank', 'persons=12000', 'test_length=83')`)
	timeQueries(b, db, [][2]string{
		{"scan", "SELECT sum(person), sum(item), sum(score) FROM answers"},
		{"model_fit", "SELECT * FROM psyql_model_fit('answers', 'bank')"},
	})
}

func timeQueries(b *testing.B, db *sql.DB, jobs [][2]string) {
	for _, job := range jobs {
		b.Run(job[0], func(b *testing.B) {
			for b.Loop() {
				if _, err := sqltest.Rows(db, job[1]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
