package extension_test

import (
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
		lost := sqltest.Value[string](t, db, `SELECT ifnull(group_concat(fullkey), '') FROM (
			SELECT fullkey, atom FROM json_tree(?1) EXCEPT SELECT fullkey, atom FROM json_tree(`+name[0]+
			`_bank(?1))) WHERE fullkey NOT IN ('$.format', '$.version')`, string(text))
		if lost != "" {
			t.Errorf("%s: reading loses %s", file, lost)
		}
		gap := sqltest.Value[float64](t, db, "SELECT abs(loglik - (?1 ->> 'loglik')) FROM psyql_model_fit(?2, ?1)",
			string(text), "SELECT *, person % 2 AS half FROM "+name[1])
		if gap > 0.01 {
			t.Errorf("%s: its log-likelihood is now %g away", file, gap)
		}
	}
}
