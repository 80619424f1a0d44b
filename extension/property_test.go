package extension_test

import (
	"database/sql"
	"flag"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/psyql/psyql/testdata/sqltest"
)

// check runs a property on a fixed seed, unless the command line gives -rapid.seed.
func check(t *testing.T, property func(*rapid.T, *sql.DB)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		for name, value := range map[string]string{
			"rapid.seed":       "1",
			"rapid.checks":     "40",
			"rapid.nofailfile": "true",
		} {
			_ = flag.Set(name, value)
		}
	}
	db := sqltest.Open(t)
	sqltest.Exec(t, db, "SELECT psyql_init()")
	rapid.Check(t, func(t *rapid.T) { property(t, db) })
}

// exam is a random test, whose answers are in the table r and whose Q-matrix is q.
type exam struct {
	model     string
	diagnosis bool
	items     int
}

func rowsOf(t *rapid.T, db *sql.DB, query string, arguments ...any) [][]any {
	rows, err := sqltest.Rows(db, query, arguments...)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return rows
}

func run(t *rapid.T, db *sql.DB, statements string) {
	if _, err := db.Exec(statements); err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
}

func drawExam(t *rapid.T, db *sql.DB, persons, items *rapid.Generator[int]) exam {
	e := exam{
		model: rapid.SampledFrom(strings.Fields("2pl rasch 1pl 3pl grm pcm gpcm dina dino gdina acdm "+
			"llm rrum")).Draw(t, "model"),
		items: items.Draw(t, "items"),
	}
	e.diagnosis = strings.Contains("dina dino gdina acdm llm rrum", e.model)
	parameters := "1 + i % 3 / 2.0 AS a, i % 5 / 2.0 - 1 AS b"
	options := ""
	if e.diagnosis {
		parameters = `'[["x"], ["y"], ["x", "y"]]' -> (i % 3) AS attributes, 0.1 + i % 4 / 30.0 AS guess, 0.12 AS slip`
		options = ", 'classes=uniform'"
	} else if strings.Contains("grm pcm gpcm", e.model) {
		parameters = "'gpcm' AS model, 1 + i % 3 / 2.0 AS a, json_array(-0.9, i % 5 / 4.0 + 0.3) AS steps"
	}
	run(t, db, fmt.Sprintf(`DROP TABLE IF EXISTS q; DROP TABLE IF EXISTS r;
		CREATE TABLE q AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
			SELECT i AS item, %s FROM n;
		CREATE TABLE r AS SELECT person, item, score FROM psyql_simulate('q', 'persons=%d', 'seed=%d',
			'test_length=%d'%s)`,
		e.items, parameters, persons.Draw(t, "persons"), rapid.IntRange(0, 999).Draw(t, "seed"),
		max(1, e.items-rapid.IntRange(0, 2).Draw(t, "skipped")), options))
	return e
}

func (e exam) fit(responses, qmatrix string, options ...string) string {
	arguments := strings.Join(append(options, "model="+e.model), "', '")
	if e.diagnosis {
		return fmt.Sprintf("gdina_fit('%s', '%s', '%s')", responses, qmatrix, arguments)
	}
	return fmt.Sprintf("irt_fit('%s', '%s')", responses, arguments)
}

func (e exam) uses() []string {
	both := []string{"psyql_predict", "psyql_next", "psyql_item_fit", "psyql_model_fit"}
	if e.diagnosis {
		return append(both, "cdm_mastery", "cdm_classify", "cdm_accuracy", "cdm_validate")
	}
	return append(both, "irt_eap")
}

func TestResultsDoNotDependOnOrderNamesOrLayout(t *testing.T) {
	check(t, func(t *rapid.T, db *sql.DB) {
		e := drawExam(t, db, rapid.IntRange(400, 900), rapid.IntRange(9, 14))
		var wide []string
		for item := range e.items {
			wide = append(wide, fmt.Sprintf(`max(score) FILTER (WHERE item = %d) AS "%[1]d"`, item+1))
		}
		figures := func(fit, item string) [][]any {
			if e.diagnosis {
				return rowsOf(t, db, "SELECT p, se FROM "+fit+" ORDER BY "+item+", pattern")
			}
			return rowsOf(t, db, "SELECT a, d, se_b FROM "+fit+" ORDER BY "+item)
		}
		want := figures(e.fit("r", "q"), "item")
		for name, got := range map[string][][]any{
			"order": figures(e.fit("SELECT * FROM r ORDER BY rowid * 7919 % 1009", "q"), "item"),
			"names": figures(e.fit("SELECT hex(person) AS person, -item AS item, score FROM r",
				"SELECT -item AS item, attributes FROM q"), "-item"),
			"layout": figures(e.fit("SELECT person, "+strings.Join(wide, ", ")+" FROM r GROUP BY 1", "q",
				"layout=wide"), "item + 0"),
		} {
			for i, row := range want {
				for j, v := range row {
					x, _ := v.(float64)
					if y, _ := got[i][j].(float64); math.Abs(x-y) > 0.001*max(1, math.Abs(x)) {
						t.Fatalf("another %s changes row %d from %v to %v", name, i, row, got[i])
					}
				}
			}
		}
	})
}

func TestResultsAreIdenticalOnAnyThreads(t *testing.T) {
	check(t, func(t *rapid.T, db *sql.DB) {
		e := drawExam(t, db, rapid.SampledFrom([]int{200, 9000}), rapid.IntRange(6, 9))
		var options []string
		if strings.HasSuffix(e.model, "pl") && rapid.Bool().Draw(t, "mcmc") {
			options = []string{"method=mcmc", "draws=10", "warmup=5"}
		}
		use := rapid.SampledFrom(e.uses()).Draw(t, "use")
		on := func(threads string) [][]any {
			fit := rowsOf(t, db, "SELECT "+e.fit("r", "q", append(options, threads)...))
			return append(fit, rowsOf(t, db, "SELECT * FROM "+use+"('r', ?, ?) LIMIT 500", fit[0][0], threads)...)
		}
		if !reflect.DeepEqual(on("threads=1"), on("threads=3")) {
			t.Fatal("one thread and three differ")
		}
	})
}

// Tiny data have constant items, empty classes and no information.
func TestAnyDataGiveUsableFiguresThatSurviveStoring(t *testing.T) {
	check(t, func(t *rapid.T, db *sql.DB) {
		e := drawExam(t, db, rapid.IntRange(1, 40), rapid.IntRange(1, 8))
		// So few persons may have no score 0, and psyql would then ask where the scale starts.
		prior := rapid.SampledFrom([]string{"auto", "none", "weak"}).Draw(t, "prior")
		fit := e.fit("r", "q", "lowest=0", "prior="+prior)
		if _, err := db.Exec("REPLACE INTO psyql_models(name, json) VALUES ('m', " + fit + ")"); err != nil {
			if !strings.Contains(err.Error(), "leave no gap") {
				t.Fatal(err)
			}
			return
		}
		bank := "irt_bank"
		probabilities := "SELECT c FROM irt_bank('m') WHERE c IS NOT NULL UNION ALL SELECT expected / 2 " +
			"FROM psyql_predict('r', 'm')"
		if e.diagnosis {
			bank = "cdm_bank"
			probabilities = `SELECT p FROM cdm_bank('m') UNION ALL SELECT p FROM cdm_mastery('r', 'm') UNION ALL
				SELECT p FROM cdm_classify('r', 'm') WHERE instr(coalesce(flags, ''), 'no_signal') = 0
				UNION ALL SELECT proportion FROM cdm_classes('m') UNION ALL SELECT round(expected, 12)
					FROM psyql_predict('r', 'm')`
		}
		for _, row := range rowsOf(t, db, probabilities) {
			if p, known := row[0].(float64); !known || p < 0 || p > 1 {
				t.Fatalf("a probability is %v", row[0])
			}
		}
		queries := []string{"SELECT * FROM " + fit}
		for _, use := range e.uses() {
			queries = append(queries, "SELECT * FROM "+use+"('r', 'm')")
		}
		for _, query := range queries {
			text := fmt.Sprint(rowsOf(t, db, query))
			if strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
				t.Fatalf("%s gives %s", query, text)
			}
		}
		if !e.diagnosis && rowsOf(t, db,
			"SELECT count(*) - count(theta + se) FROM irt_eap('r', 'm')")[0][0] != int64(0) {
			t.Fatal("a person with answers has no EAP")
		}
		if same := rowsOf(t, db, "SELECT "+bank+"('m') = json FROM psyql_models"); same[0][0] != int64(1) {
			t.Fatal("reading and writing changes the JSON")
		}
		if !reflect.DeepEqual(rowsOf(t, db, "SELECT * FROM "+bank+"('m')"), rowsOf(t, db, queries[0])) {
			t.Fatal("storing changes the rows")
		}
	})
}
