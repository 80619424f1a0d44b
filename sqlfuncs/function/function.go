// Package function is the frame in which each SQL function is declared once.
// Registration, option checking, psyql_help, the shell's completion and the
// reference page all come from that declaration.
package function

import (
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// Function declares an SQL function. It has a Table, a Scalar or both; or else
// it is Pure or an Aggregate.
type Function struct {
	Name string
	// Help is one sentence; Example is a statement that the tests run.
	Help, Example string
	Arguments     []Argument
	Options       []option.Spec

	// Table gives the rows in FROM.
	Table *Table
	// Scalar gives the value in an expression, and may use the database. A statement may reuse it for the same
	// arguments.
	Scalar func(*Call) (host.Value, error)
	// Pure is arithmetic on its arguments, whose texts are valid during the call.
	Pure func(arguments []host.Value) (host.Value, error)
	// Aggregate starts a group or a window.
	Aggregate func() Accumulator
}

// Option declares a 'key=value' argument.
type Option = option.Spec

// Argument declares a positional argument.
type Argument struct {
	Name, Help string
	Optional   bool
	// Nullable lets the argument be NULL, which arrives as the empty text.
	Nullable bool
}

// Accumulator is the state of an aggregate or window function.
type Accumulator interface {
	// Add takes rows of width arguments, which are valid during the call.
	Add(rows *host.Cells, width int) error
	// DropOldest takes the earliest row out of the window.
	DropOldest()
	// Result may take long over a huge group, and so listens to the connection for an interrupt.
	Result(host.Conn) (host.Value, error)
}

// Required returns the number of arguments that must be given.
func (f *Function) Required() (n int) {
	for n < len(f.Arguments) && !f.Arguments[n].Optional {
		n++
	}
	return n
}

// Signature shows how the function is called.
func (f *Function) Signature() string {
	var names []string
	for _, argument := range f.Arguments {
		names = append(names, argument.Name)
		if argument.Optional {
			names[len(names)-1] = "[" + argument.Name + "]"
		}
	}
	if f.Options != nil {
		names = append(names, "options…")
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// Forms says where in a statement the function can stand.
func (f *Function) Forms() string {
	switch {
	case f.Aggregate != nil:
		return "aggregate and window function"
	case f.Table == nil:
		return "scalar function"
	case f.Scalar != nil:
		return "table in FROM, JSON as a value"
	}
	return "table in FROM"
}
