// Command adaptive calibrates an item bank, and gives one examinee an adaptive test from it.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	"github.com/psyql/psyql/extension"
)

// A real program would have responses of its own in place of these simulated ones.
const calibration = `
CREATE TABLE truth AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60)
  SELECT 'q' || i AS item, 1.5 AS a, (i - 30) / 12.0 AS b FROM n;
CREATE TABLE responses AS SELECT person, item, score FROM psyql_simulate('truth', 'persons=5000', 'seed=1');
SELECT psyql_init();
INSERT INTO psyql_models(name, json) VALUES ('bank', irt_fit('responses'));`

func main() {
	// Cancelling a statement's context stops a fit.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	if err := extension.Register(); err != nil {
		return err
	}
	extension.OnProgress(func(p extension.Progress) { log.Printf("%s: %s, %d done", p.Function, p.Stage, p.Done) })

	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	db.SetMaxOpenConns(1) // each connection to :memory: is a database of its own
	if _, err := db.ExecContext(ctx, calibration); err != nil {
		return err
	}
	return giveTest(ctx, db, out)
}

// giveTest asks until the ability is known well enough.
func giveTest(ctx context.Context, db *sql.DB, out io.Writer) error {
	answers := map[string]int{}
	asJSON := []byte("{}")
	for se := 1.0; se > 0.4; {
		var (
			item  string
			score int
			theta float64
		)
		err := db.QueryRowContext(ctx, "SELECT item FROM psyql_next(?, 'bank')", string(asJSON)).Scan(&item)
		if err != nil {
			return err
		}
		// This examinee gets right every item easier than 1.
		if err := db.QueryRowContext(ctx, "SELECT b < 1 FROM truth WHERE item = ?", item).Scan(&score); err != nil {
			return err
		}
		answers[item] = score
		asJSON, _ = json.Marshal(answers)
		err = db.QueryRowContext(ctx, "SELECT theta, se FROM irt_eap(?, 'bank')", string(asJSON)).Scan(&theta, &se)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(out, "%-3s scored %d: theta %.2f, se %.2f\n", item, score, theta, se)
	}
	return nil
}
