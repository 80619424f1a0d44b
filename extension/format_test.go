package extension_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

// The models in testdata/format1 were stored by the first release, and are
// never to be written again. Whole means that every figure in them is read.
func TestStoredModelsOfFormat1OpenWhole(t *testing.T) {
	files, _ := filepath.Glob(sqltest.Testdata("format1", "*.json"))
	if len(files) < 2 {
		t.Fatal("the stored models are missing")
	}
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat", "science", "ecpe", "fraction")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		// A file's name is its family, its responses and what it shows.
		name := strings.Split(filepath.Base(file), "-")
		if lost := lostMembers(t, db, name[0], string(text)); lost != "" {
			t.Errorf("%s: reading loses %s", file, lost)
		}
		gap := sqltest.Value[float64](t, db, "SELECT abs(loglik - (?1 ->> 'loglik')) FROM psyql_model_fit(?2, ?1)",
			string(text), "SELECT *, person % 2 AS half FROM "+name[1])
		if gap > 0.01 {
			t.Errorf("%s: its log-likelihood is now %g away", file, gap)
		}
	}
}

// The models in testdata/format2 were stored by release 0.2.0, and are never to be written again.
func TestStoredModelsOfFormat2OpenWhole(t *testing.T) {
	// Each model has the number of rows that it shows in the views for its kind.
	models := map[string]map[string]int{
		"irt-science-groups":    {"psyql_irt_items": 4, "psyql_groups": 2},
		"irt-lsat-anchor":       {"psyql_irt_items": 5},
		"irt-lsat-dimensions":   {"psyql_irt_items": 5, "psyql_dimensions": 1, "psyql_moments": 2},
		"irt-science-raters":    {"psyql_irt_items": 4, "psyql_raters": 2},
		"irt-sat_raw-nrm":       {"psyql_irt_items": 5},
		"cdm-ecpe-higher_order": {"psyql_dina_items": 12, "psyql_attributes": 3, "psyql_item_attributes": 17},
		"cdm-ecpe-steps":        {"psyql_gdina_items": 34, "psyql_attributes": 3},
		"kt-ecpe-skills":        {"psyql_kt_items": 12, "psyql_kt_skills": 3},
	}
	if files, _ := filepath.Glob(sqltest.Testdata("format2", "*.json")); len(files) != len(models) {
		t.Fatalf("the stored models are %v, and there should be %d", files, len(models))
	}
	for name, views := range models {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(sqltest.Testdata("format2", name+".json"))
			if err != nil {
				t.Fatal(err)
			}
			db := sqltest.Open(t)
			family, _, _ := strings.Cut(name, "-")
			if lost := lostMembers(t, db, family, string(text)); lost != "" {
				t.Errorf("reading loses %s", lost)
			}
			sqltest.Exec(t, db, "SELECT psyql_init()")
			sqltest.Exec(t, db, "INSERT INTO psyql_models(name, json) VALUES (?, ?)", name, string(text))
			views["psyql_fits"] = 1
			for view, want := range views {
				if got := sqltest.Value[int](t, db, "SELECT count(*) FROM "+view); got != want {
					t.Errorf("%s has %d rows, want %d", view, got, want)
				}
			}
		})
	}
}

// lostMembers lists the members of a model that are missing or changed once it is decoded and encoded again.
func lostMembers(t *testing.T, db *sql.DB, family, text string) string {
	t.Helper()
	return sqltest.Value[string](t, db, `SELECT ifnull(group_concat(fullkey), '') FROM (
		SELECT fullkey, atom FROM json_tree(?1) EXCEPT SELECT fullkey, atom FROM json_tree(`+family+`_bank(?1))
	) WHERE fullkey NOT IN ('$.format', '$.version')`, text)
}
