package function

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// MaxDepth limits how deeply psyql calls may stand in each other's sources.
const MaxDepth = 8

// Call is one call of a function that reads the database.
type Call struct {
	Conn      host.Conn
	Job       *work.Job
	Arguments []string // the positional ones
	Options   option.Values
	// Model is the model that says how the call's responses are read, once it has been opened.
	Model model.Model

	function       *Function
	used           ColumnSet
	cancel         func()
	here           bool
	began, watched time.Time
}

// ColumnSet has a bit for each column that a query reads.
type ColumnSet uint64

// Has reports whether a column is in the set.
func (s ColumnSet) Has(column int) bool { return s>>column&1 == 1 }

const everyColumn = ^ColumnSet(0)

func (f *Function) begin(conn host.Conn, arguments []host.Value, used ColumnSet) (*Call, error) {
	if conn.Depth() > MaxDepth {
		return nil,
			fmt.Errorf("psyql calls stand %d deep in each other's sources and the limit is %d; "+
				"does a view read itself?", conn.Depth(), MaxDepth)
	}
	if len(arguments) < f.Required() {
		return nil, fmt.Errorf("the argument %s is missing; call it as %s", f.Arguments[len(arguments)].Name,
			f.Signature())
	}
	texts := make([]string, len(arguments))
	for i, v := range arguments {
		texts[i] = v.Key()
		nullable := i < len(f.Arguments) && f.Arguments[i].Nullable
		if v.Kind == response.None && !nullable {
			return nil, fmt.Errorf("argument %d is NULL; call it as %s", i+1, f.Signature())
		} else if v.Kind == response.Bytes && !json.Valid([]byte(v.Text)) {
			return nil, fmt.Errorf("argument %d is a blob; give text, such as json() of a JSONB value", i+1)
		}
	}
	positional := min(len(texts), len(f.Arguments))
	options, err := option.Parse(f.Options, texts[positional:])
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	c := &Call{
		Conn:      conn,
		Job:       work.New(ctx),
		Arguments: texts[:positional],
		Options:   options,
		function:  f,
		used:      used,
		cancel:    cancel,
		began:     time.Now(),
	}
	c.watched = c.began
	if option.Threads.Given(options) {
		c.Job.Threads = min(option.Threads.Get(options), 4*c.Job.Threads)
	}
	if option.MaxMemory.Given(options) {
		c.Job.MaxMemory = int64(option.MaxMemory.Get(options))
	}
	return c, nil
}

// Evaluate runs the function as a value.
func (f *Function) Evaluate(conn host.Conn, arguments []host.Value) (host.Value, error) {
	c, err := f.begin(conn, arguments, everyColumn)
	if err != nil {
		return host.Null, err
	}
	defer c.cancel()
	return f.Scalar(c)
}
