package extension_test

import (
	"fmt"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

func TestWindowFramesMatchTheAggregate(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Exec(t, db, `CREATE TABLE log AS
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40)
		SELECT i, i / 3 * 2 AS day, CASE WHEN i > 2 AND i % 7 THEN i * i % 3 END AS score,
			0.5 + i % 4 / 2.0 AS a, i % 5 - 2 AS b
		FROM n`)
	for _, frame := range []string{
		"ORDER BY i", "ORDER BY day", "PARTITION BY i % 2 ORDER BY i ROWS 3 PRECEDING", "ORDER BY i ROWS CURRENT ROW",
		"ORDER BY i ROWS BETWEEN 2 FOLLOWING AND 4 FOLLOWING", "ORDER BY i ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING",
		"ORDER BY i ROWS BETWEEN 2 PRECEDING AND 5 PRECEDING",
		"ORDER BY i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
		"ORDER BY day RANGE BETWEEN 1 FOLLOWING AND 1 FOLLOWING",
		"ORDER BY day DESC RANGE BETWEEN 4 PRECEDING AND 1 PRECEDING",
		"ORDER BY day GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING", "ORDER BY day GROUPS 2 PRECEDING EXCLUDE TIES",
	} {
		for _, filter := range []string{"", "FILTER (WHERE i % 4)"} {
			wrong := sqltest.Value[int](t, db, fmt.Sprintf(`
				WITH framed AS MATERIALIZED (
					SELECT irt_eap(score, a, b) %[1]s OVER w AS theta,
						',' || group_concat(i) %[1]s OVER w || ',' AS members
					FROM log WINDOW w AS (%[2]s))
				SELECT count(*) FROM (
					SELECT theta, (SELECT irt_eap(score, a, b) FROM log WHERE instr(members, ',' || i || ',')) AS whole
					FROM framed)
				WHERE NOT coalesce(abs(theta - whole) < 1e-4, theta IS whole)`, filter, frame))
			if wrong > 0 {
				t.Errorf("%s OVER (%s) is wrong on %d rows", filter, frame, wrong)
			}
		}
	}
}
