package extension_test

import (
	"strings"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

func TestDamagedModels(t *testing.T) {
	t.Parallel()
	db := openForModelCalls(t)
	store := func(json string, arguments ...any) {
		sqltest.Exec(t, db, "REPLACE INTO psyql_models(name, json) VALUES ('m', "+json+")", arguments...)
	}
	for _, fit := range []string{"irt_fit('lsat')", "gdina_fit('lsat', 'q')"} {
		whole := sqltest.Value[string](t, db, "SELECT "+fit)
		for damage, words := range map[string]string{
			"substr(?1, 1, length(?1) / 2)":   "damaged",
			"substr(?1, 1, length(?1) - 1)":   "damaged",
			"substr(?1, 2)":                   "damaged",
			"?1 || ?1":                        "damaged",
			"substr(?1, 1, 0)":                "damaged",
			"zeroblob(length(?1))":            "damaged",
			"json_array(?1)":                  "damaged",
			"json_remove(?1, '$.items')":      "damaged",
			"json_set(?1, '$.items', 5)":      "damaged",
			"json_set(?1, '$.family', 'sem')": "damaged",
			"json_remove(?1, '$.format')":     "damaged",
			"json_set(?1, '$.format', 3, '$.items', 'laid out anew')": "upgrade psyql",
		} {
			store(damage, whole)
			for _, call := range modelCalls() {
				expectError(t, db, call, "stored model 'm'", words)
			}
		}
	}
}

// Some of these leave a usable model. None may crash, or reach an estimator unchecked.
func TestEveryMemberOfAModelDamaged(t *testing.T) {
	t.Parallel()
	db := openForModelCalls(t)
	for _, fit := range []string{
		"irt_fit('few', 'model=3pl', 'group=half')", "irt_fit('few', 'model=gpcm', 'population=histogram')",
		"gdina_fit('few', 'q')", "dina_fit('few', 'q', 'classes=independent')",
	} {
		whole := sqltest.Value[string](t, db, "SELECT "+fit)
		// The first element of an array stands for the others.
		members := "SELECT fullkey FROM json_tree(" + fit + ") " +
			"WHERE id > 0 AND fullkey NOT GLOB '*[[][1-9]*' AND path NOT LIKE '$.options%'"
		for path := range strings.Lines(mustRows(t, db, members)) {
			path = strings.TrimSpace(path)
			for _, value := range []string{"null", "-1", "1e300", `""`, "[]", "{}", "[null]"} {
				sqltest.Exec(t, db, "REPLACE INTO psyql_models(name, json) VALUES ('m', json_set(?, ?, json(?)))",
					whole, path, value)
				for _, call := range modelCalls() {
					_, err := sqltest.Rows(db, call)
					if err != nil && strings.Contains(err.Error(), "internal error") {
						t.Errorf("%s with %s = %s: %v", fit, path, value, err)
					} else if err != nil && strings.Contains(err.Error(), "stored model 'm'") {
						break
					}
				}
			}
		}
	}
}
