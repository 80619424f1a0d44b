package extension_test

import (
	"slices"
	"testing"

	"github.com/psyql/psyql/extension"
	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/testdata/sqltest"
)

// tamper returns a function's declaration, which is put back when the test ends.
func tamper(t *testing.T, name string) *function.Function {
	f := sqlfuncs.All()[slices.IndexFunc(sqlfuncs.All(), func(f *function.Function) bool { return f.Name == name })]
	original := *f
	t.Cleanup(func() { *f = original })
	return f
}

func TestPanicBecomesAnError(t *testing.T) {
	db := sqltest.Open(t)
	expectUsable(t, db)
	for where, scalar := range map[string]func(*function.Call) (host.Value, error){
		"calling goroutine": func(*function.Call) (host.Value, error) { panic("boom") },
		"computing goroutine": func(c *function.Call) (host.Value, error) {
			return function.Compute(c, func() (host.Value, error) { panic("boom") })
		},
		"worker": func(c *function.Call) (host.Value, error) {
			c.Job.Threads = 2
			started := make(chan struct{})
			return host.Null, c.Job.Each(2, func(worker, _ int) {
				if worker == 0 {
					<-started
					return
				}
				close(started)
				panic("boom")
			})
		},
		"receiver of rows": func(c *function.Call) (host.Value, error) {
			returned := false
			defer func() {
				if !returned {
					t.Error("the panic jumped over SQLite's frames")
				}
			}()
			err := c.Conn.Collect("SELECT "+host.Collector+"(?1, 1)", 1, nil, func(*host.Cells) error { panic("boom") })
			returned = true
			return host.Null, err
		},
	} {
		t.Run(where, func(t *testing.T) {
			tamper(t, "irt_fit").Scalar = scalar
			expectError(t, db, "SELECT irt_fit('x')", "irt_fit: internal error", "boom")
		})
	}
	t.Run("arithmetic", func(t *testing.T) {
		tamper(t, "irt_prob").Pure = func([]host.Value) (host.Value, error) { panic("boom") }
		expectError(t, db, "SELECT irt_prob(0, 1, 0)", "irt_prob: internal error", "boom")
	})
	t.Run("aggregate", func(t *testing.T) {
		tamper(t, "irt_eap_se").Aggregate = func() function.Accumulator { panic("boom") }
		expectError(t, db, "SELECT irt_eap_se(0, 1, 0) OVER ()", "irt_eap_se: internal error", "boom")
	})
	t.Run("later page of rows", func(t *testing.T) {
		tamper(t, "psyql_help").Table = function.NewTable(func(*function.Call) (function.Rows[string], error) {
			return function.Rows[string]{Outer: 5000, Inner: 1, At: func(i, _ int) string {
				return make([]string, 4000)[i]
			}}, nil
		}, function.NewField("function", function.Text, "", host.Text[string]))
		expectError(t, db, "SELECT function FROM psyql_help", "psyql_help: internal error", "index out of range")
	})
}

func TestPanicInProgressCallbackBecomesAnError(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	extension.OnProgress(func(p extension.Progress) {
		if p.Function == "irt_fit" {
			panic("boom")
		}
	})
	defer extension.OnProgress(nil)
	expectError(t, db, "SELECT irt_fit('lsat', 'method=mcmc', 'warmup=10000000')", "boom")
	expectError(t, db, "SELECT irt_fit('WITH RECURSIVE r(person, item, score) AS (SELECT 1, 1, 1 UNION ALL "+
		"SELECT person + 1, 1, 1 FROM r) SELECT * FROM r')", "boom")
}
