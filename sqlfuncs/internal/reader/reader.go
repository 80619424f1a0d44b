// Package reader is the one reader of responses: every function that takes
// them gets the same layouts, options and errors.
//
// Reading has four stages. The settings join the call's options with those that
// a model remembers. The plan gives columns their roles. The gatherer turns each
// cell into a symbol as SQLite scans the rows. When all are in, each item's
// symbols are given a scale, which makes them scores from 0.
package reader

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// Responses is what the reader returns.
type Responses struct {
	*response.Data
	// Wide says that the items came as columns, and so have an order.
	Wide bool
}

// Purpose is what the responses are read for.
type Purpose int

// The purposes.
const (
	// ToFit gives categories to the items that the model, if there is one, lacks.
	ToFit Purpose = iota
	// ToScore reads only the model's items with care, since the others are left out.
	ToScore
	// ToDescribe takes marks as they are, however many.
	ToDescribe
)

// Request is one reading. Besides [Options], the reader heeds the options of
// the table of roles, such as group= and covariates=, if the function has them.
type Request struct {
	Conn    host.Conn
	Job     *work.Job
	Options option.Values
	// Watch is called between batches, on the calling goroutine.
	Watch func()

	Purpose Purpose
	// Model, unless it is nil, lends its reading and its items' categories.
	Model model.Model
	// Answers returns the raw answers that are the categories of an item of the
	// model, or nil for an item that has scores. It is nil if every item has scores.
	Answers func(item int) []response.ID
	// Choices keeps every item's raw answers apart, in place of scoring them.
	// Nominal, unless it is nil, chooses some items for that.
	Choices bool
	Nominal func(item response.ID) bool
	// Sequence keeps every attempt, and puts each person's answers in the order of order=.
	Sequence bool
	// PartialCredit, unless it is empty, says that the model to be fitted takes
	// only right and wrong, and is the value of model= to advise for other marks.
	PartialCredit string
}

// table is a source, or rows in memory.
type table struct {
	name   string
	header source.Header
	// hasRowID is asked once and kept, since the later stages may not use the connection.
	hasRowID bool
	rows
}

type rows interface {
	Scan(columns []int, receive func(*host.Cells) error) error
}

// Read reads the rows that an argument names or holds. Finish sorts and checks
// them; it needs no connection, and so may run where it can be interrupted.
// An error of either should pass through [Request.Advise].
func Read(r Request, argument string) (finish func() (*Responses, error), err error) {
	from, err := r.open(argument)
	if err != nil {
		return nil, err
	}
	return r.read(from)
}

func (r Request) open(argument string) (table, error) {
	if isAnswers(argument) {
		refused := []option.Spec{
			layoutOption.Spec, personOption.Spec, itemOption.Spec, scoreOption.Spec, countOption.Spec,
			weightOption.Spec,
		}
		err := r.Options.Refuse("to one person's answers in JSON", keysOf(refused)...)
		return table{name: "the JSON object", header: answersHeader, hasRowID: true, rows: answers(argument)}, err
	}
	if isRecords(argument) {
		if err := r.Options.Refuse("to answers in JSON", layoutOption.Key); err != nil {
			return table{}, err
		}
		return openRecords(argument)
	}
	s, err := source.Open(r.Conn, argument)
	if err != nil {
		return table{}, err
	}
	return table{name: s.Name, header: s.Columns, hasRowID: s.HasRowID(), rows: s}, nil
}

func (r Request) read(from table) (finish func() (*Responses, error), err error) {
	s, err := r.settle(from)
	if err != nil {
		return nil, err
	}
	key, err := r.readKey(s, from)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(from, s, key, r.Sequence)
	if err != nil {
		return nil, err
	}
	g, err := newGatherer(r, p, key)
	if err != nil {
		return nil, err
	}
	if err := r.pipe(from, p.columns, g.take); err != nil {
		return nil, err
	}
	return g.finish, nil
}
