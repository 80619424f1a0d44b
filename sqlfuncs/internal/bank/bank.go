// Package bank reads the arguments that describe items: models and Q-matrices.
package bank

import (
	"errors"
	"fmt"
	"strings"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
	"github.com/psyql/psyql/sqlfuncs/internal/storage"
)

// Model reads a fit's JSON, a name in psyql_models, or a table of item parameters.
// The result may be shared with other calls, and must not be changed.
func Model(conn host.Conn, argument string) (model.Model, error) {
	m, table, err := open(conn, argument, hasParameters)
	if m != nil || err != nil {
		return m, err
	}
	return typedIn(table)
}

// open returns either a model or a source. A stored model may share its name with a table, such as the one that it
// was fitted to, unless that is a rival: one that could serve as this argument too.
func open(conn host.Conn, argument string, isRival func(*source.Source) bool) (model.Model, *source.Source, error) {
	if strings.HasPrefix(strings.TrimSpace(argument), "{") {
		m, err := parsed.get(conn, argument)
		return m, nil, err
	}
	m, err := stored(conn, argument)
	table, notOpened := source.Open(conn, argument)
	isStored := m != nil || err != nil && !errors.Is(err, errUnreadable)
	switch name := host.Text(argument); {
	case isStored && notOpened == nil && isRival(table):
		return nil, nil, fmt.Errorf("%s is both a table and a model in psyql_models; rename one, "+
			"or give the table as a SELECT or the model as (SELECT json FROM psyql_models WHERE name = %[1]s)", name)
	case m != nil || err != nil:
		return m, nil, err
	case errors.Is(notOpened, source.ErrNotFound):
		return nil, nil, fmt.Errorf("there is no table, view or stored model named %s%s", name, storedNames(conn))
	}
	return nil, table, notOpened
}

var errUnreadable = errors.New("cannot read psyql_models")

// stored returns the model of that name in psyql_models, or nil.
func stored(conn host.Conn, name string) (m model.Model, err error) {
	read := func(revision, json string, receive func(revision, json string)) error {
		query := fmt.Sprintf("SELECT %s(?1, %s, %s) FROM psyql_models WHERE name = ?2", host.Collector, revision, json)
		return conn.Collect(query, 2, []string{name}, func(cells *host.Cells) error {
			receive(cells.At(0).Text, cells.At(1).Text)
			return nil
		})
	}
	// A large bank takes far longer to read than to use, so its revision is asked for first.
	revisionSQL := storage.Revision
	err = read(revisionSQL, "NULL", func(revision, _ string) { m = parsed.findRevision(revision) })
	switch {
	case m != nil:
		return m, nil
	case err != nil && strings.HasPrefix(err.Error(), "no such"):
		// psyql_init has not made today's tables here.
		revisionSQL = "NULL"
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	var damaged error
	err = read(revisionSQL, "CAST(json AS TEXT)", func(revision, json string) {
		m, damaged = parsed.get(conn, json)
		parsed.setRevision(m, revision)
	})
	switch {
	case damaged != nil:
		return nil, fmt.Errorf("stored model %s: %w", host.Text(name), damaged)
	case err != nil && !strings.HasPrefix(err.Error(), "no such table"):
		return nil, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return m, nil
}

func storedNames(conn host.Conn) string {
	var names []response.ID
	err := conn.Collect("SELECT "+host.Collector+"(?1, name) FROM psyql_models", 1, nil, func(cells *host.Cells) error {
		for i := range cells.Len() {
			names = append(names, host.Own(cells.At(i)))
		}
		return nil
	})
	if err != nil || names == nil {
		return "; give a fit, a name in psyql_models, or a table or SELECT of item parameters"
	}
	return "; psyql_models has " + response.Sample(names)
}

// Parse reads a model's JSON.
func Parse(text []byte) (model.Model, error) {
	switch family, err := model.FamilyOf(text); {
	case err != nil:
		return nil, err
	case family == model.IRT:
		return orNil(irt.Parse(text))
	case family == model.Tracing:
		return orNil(kt.Parse(text))
	default:
		return orNil(cdm.Parse(text))
	}
}

// orNil keeps a nil pointer from becoming an interface that is not nil.
func orNil[M model.Model](m M, err error) (model.Model, error) {
	if err != nil {
		return nil, err
	}
	return m, nil
}
