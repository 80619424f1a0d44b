package sqlfuncs_test

import (
	"fmt"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

// A later sitting has the model's items, and abler persons. Every item is sound, so chance alone gives
// an SRMSR of about 1/√1500 = 0.026. Then a third of the persons lose one item, which must still show.
func TestFitOfALaterSitting(t *testing.T) {
	const (
		curve  = "0.8 + i % 4 * 0.4 AS a, i % 7 * 0.5 - 1 AS b"
		scales = curve + ", 'd' || (i % 2) AS dimension"
		abler  = "SELECT person, item, score FROM psyql_simulate('bank', 'persons=1500', 'seed=%d', " +
			"'pop_mean=1.2', 'pop_sd=0.6')"
		// Most of these persons have at least two of the three skills.
		taught = "SELECT person, item, score FROM psyql_simulate('bank', 'persons=3000', 'seed=%d', " +
			"'classes=uniform') WHERE json_array_length(truth) >= 2 OR person %% 10 = 0"
	)
	studies := []struct {
		fitStudy
		later string
	}{
		{fitStudy{"2PL", curve, "", "irt_fit('answers')"}, abler},
		{fitStudy{"scales", scales, "", "irt_fit('answers', 'dimensions=SELECT item, dimension FROM bank')"}, abler},
		{fitStudies[2], taught},
	}
	for _, s := range studies {
		t.Run(s.name, func(t *testing.T) {
			db := s.open(t, 20)
			s.simulate(t, db, 6000, 100)
			sqltest.Exec(t, db, "SELECT psyql_init(); INSERT INTO psyql_models(name, json) SELECT 'm', "+s.fit)
			const misfits = "SELECT coalesce(group_concat(item), '') FROM psyql_item_fit('answers', 'm') " +
				"WHERE flags LIKE '%misfit%'"
			for seed := range 8 {
				sqltest.Exec(t, db, "DELETE FROM answers; INSERT INTO answers "+fmt.Sprintf(s.later, seed))
				srmsr := sqltest.Value[float64](t, db, "SELECT srmsr FROM psyql_model_fit('answers', 'm')")
				if flagged := sqltest.Value[string](t, db, misfits); flagged != "" || srmsr > 0.04 {
					t.Errorf("seed %d: the SRMSR is %.3f, and the items %q misfit", seed, srmsr, flagged)
				}
			}
			sqltest.Exec(t, db, "UPDATE answers SET score = 0 WHERE item = 10 AND person % 3 = 0")
			worst := sqltest.Value[string](t, db,
				"SELECT format('%s %s', item, flags) FROM psyql_item_fit('answers', 'm') ORDER BY rmsd DESC LIMIT 1")
			if worst != "10 misfit" {
				t.Errorf("the worst item is %q, and only 10 is unsound", worst)
			}
		})
	}
}
