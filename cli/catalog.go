package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/cli/internal/render"
)

// tableNames lists the tables and views LIKE pattern, with the schema in front
// where it is not main.
func (s *shell) tableNames(ctx context.Context, pattern string) ([]string, error) {
	return s.fromEachSchema(ctx, `SELECT iif(?1 = 'main', name, ?1 || '.' || name) FROM %s.sqlite_schema
		WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' AND name LIKE ?2 ORDER BY name`, pattern)
}

// fromEachSchema joins the results of a query on every schema, whose name it
// gets as %s and as ?1.
func (s *shell) fromEachSchema(ctx context.Context, query, pattern string) ([]string, error) {
	schemas, err := s.db.List(ctx, "SELECT name FROM pragma_database_list")
	if err != nil {
		return nil, err
	}
	var all []string
	for _, schema := range schemas {
		found, err := s.db.List(ctx, fmt.Sprintf(query, database.QuoteName(schema)), schema, pattern)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func patternOrAll(args []string) string {
	if len(args) == 0 {
		return "%"
	}
	return args[0]
}

func (s *shell) listTables(ctx context.Context, args []string) error {
	names, err := s.tableNames(ctx, patternOrAll(args))
	if err != nil {
		return err
	}
	return s.printText(ctx, render.Grid(names, s.width())...)
}

func (s *shell) showSchema(ctx context.Context, args []string) error {
	statements, err := s.fromEachSchema(ctx, `SELECT sql || ';' || iif(?1 = 'main', '', ' -- in ' || ?1)
		FROM %s.sqlite_schema
		WHERE sql NOT NULL AND name NOT GLOB 'sqlite_*' AND (tbl_name LIKE ?2 OR ?1 || '.' || tbl_name LIKE ?2)
			ORDER BY rowid`, patternOrAll(args))
	if err != nil {
		return err
	}
	return s.printText(ctx, statements...)
}

func (s *shell) listModels(ctx context.Context, _ []string) error {
	columns, err := s.db.List(ctx, "SELECT name FROM pragma_table_info('psyql_fits')")
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		return errors.New("this database has no stored models: run SELECT psyql_init(), " +
			"then insert a fit into psyql_models")
	}
	return s.query(ctx, `SELECT name, model, n_persons, n_items, n_responses, loglik, aic, bic, converged, saved_at
		FROM psyql_fits ORDER BY name`)
}

func (s *shell) printWords(ctx context.Context, words []string) error {
	return s.printText(ctx, strings.Join(words, " "))
}
