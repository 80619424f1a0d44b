// Package reader is the one reader of responses: every function that takes
// them gets the same layouts, options and errors.
package reader

import (
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// Options are those of every function that reads responses.
func Options() []option.Spec {
	return []option.Spec{
		option.Choice("layout", "One row per response, or one row per person with a column per item.", "long", "wide"),
		option.Text("person", "COLUMN", "The column of person ids, if its name is not a usual one."),
		option.Text("item", "COLUMN", "The column of item ids, if its name is not a usual one.").With("layout=long"),
		option.Text("score", "COLUMN", "The column of scores, if its name is not a usual one.").With("layout=long"),
		option.Text("columns", "GLOB,…", "The only columns that are items.").With("layout=wide"),
		option.Text("ignore", "GLOB,…", "Columns that are not items.").With("layout=wide"),
		option.Text("missing", "CODE,…", "Codes that mean not given, besides NULL, '' and NA."),
		option.Text("wrong", "CODE,…", "Codes for a skipped item, which gets the lowest score; blank stands for NULL and ''."),
		option.Whole("lowest", "0", "The code of the lowest score, such as 1 for a scale of 1 to 5.", -1000, 1000),
		option.Text("key", "TABLE", "Score raw answers against a table of (item, key)."),
		option.Choice("repeats", "What to do when a person answered an item more than once.", "error", "first", "last", "all"),
		option.Text("order", "COLUMN", "The numbers or ISO dates that order attempts, or rowid.").With("repeats=first|last"),
		option.Text("count", "COLUMN", "How many persons each one stands for."),
		option.Text("weight", "COLUMN", "Sampling weights, which are rescaled to sum to the number of persons."),
	}
}

// Responses is what the reader returns.
type Responses struct {
	*response.Data
	// Match is each person's value in the column of match=.
	Match []host.Value
}

// Request is one reading. Besides [Options], the reader heeds group= and match=.
type Request struct {
	Conn    host.Conn
	Job     *work.Job
	Options option.Values
	// Choices keeps the raw answers of key= apart, in place of scoring them.
	Choices bool
	// Sequence keeps every attempt, and puts each person's answers in the order of order=.
	Sequence bool
	// Watch is called between batches, on the calling goroutine.
	Watch func()
}

// rows is a source, or one person's answers in JSON.
type rows interface {
	Scan(columns []int, receive func(*host.Cells) error) error
	HasRowID() bool
}

// Read reads the rows that an argument names or holds. Finish sorts and checks
// them; it needs no connection, and so may run where it can be interrupted.
func Read(r Request, argument string) (finish func() (*Responses, error), err error) {
	var (
		from   rows
		name   = "the JSON object"
		header = answersHeader
	)
	if isAnswers(argument) {
		if err := r.Options.Refuse("to one person's answers in JSON", "layout", "person", "item", "score", "count", "weight"); err != nil {
			return nil, err
		}
		from, r.Options = answers(argument), r.Options.Or("order", "rowid")
	} else {
		s, err := source.Open(r.Conn, argument)
		if err != nil {
			return nil, err
		}
		from, name, header = s, s.Name, s.Columns
	}
	plan, err := newPlan(name, header, from, r.Options)
	if err != nil {
		return nil, err
	}
	g, err := newGatherer(r, plan)
	if err != nil {
		return nil, err
	}
	if err := r.pipe(from, plan.columns, g.take); err != nil {
		return nil, err
	}
	return g.finish, nil
}
