package sqlfuncs

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

var runningArguments = slices.Concat(
	[]function.Argument{{Name: "score", Help: "0 or 1; a row whose score is not given is skipped."}},
	curveArguments,
	[]function.Argument{
		{Name: "pop_mean", Help: "The prior's mean, such as a fit's norm_mean; 0 if left out.", Optional: true},
		{Name: "pop_sd", Help: "The prior's SD, such as a fit's norm_sd; 1 if left out.", Optional: true},
	},
)

func irtEAPAggregate() *function.Function {
	return &function.Function{
		Name: "irt_eap",
		Help: "Gives the posterior mean of ability from a group's rows, or a running one over a window.",
		Example: "SELECT item, score, irt_eap(score, a, b) OVER (ORDER BY item) AS theta " +
			"FROM lsat JOIN irt_fit('lsat') USING (item) WHERE person = 500",
		Arguments: runningArguments,
		Aggregate: func() function.Accumulator {
			return &running{pick: func(a irt.Ability) model.Number { return a.Theta }}
		},
	}
}

func irtEAPErrorAggregate() *function.Function {
	return &function.Function{
		Name: "irt_eap_se",
		Help: "Gives the posterior SD that goes with the aggregate irt_eap.",
		Example: "SELECT person, irt_eap(score, a, b) AS theta, irt_eap_se(score, a, b) AS se " +
			"FROM lsat JOIN irt_fit('lsat') USING (item) GROUP BY person LIMIT 2",
		Arguments: runningArguments,
		Aggregate: func() function.Accumulator {
			return &running{pick: func(a irt.Ability) model.Number { return a.SE }}
		},
	}
}

// running is the state of the aggregates. Its estimate starts with the first row that has a score, which gives the
// prior.
type running struct {
	*irt.Running
	pick     func(irt.Ability) model.Number
	mean, sd float64
	skipped  int // the rows before that one
}

func (r *running) Add(rows *host.Cells, width int) error {
	for row := 0; row < rows.Len(); row += width {
		score, ok := reader.Score(rows.At(row))
		switch {
		case !ok || score != 0 && score != 1 && !math.IsNaN(score):
			return fmt.Errorf("the score %s is not 0 or 1; make a code for not given NULL, "+
				"or use the table form of irt_eap, which has missing= and partial credit", rows.At(row))
		case !math.IsNaN(score):
			if err := r.answer(rows, row, width, score == 1); err != nil {
				return err
			}
		case r.Running == nil:
			r.skipped++
		default:
			r.Skip()
		}
	}
	return nil
}

// answer adds the row that starts at a cell.
func (r *running) answer(rows *host.Cells, row, width int, right bool) error {
	p := defaultParameters
	for i := 1; i < width; i++ {
		if rows.Kinds[row+i] == response.Real {
			p[i-1] = math.Float64frombits(uint64(rows.Bits[row+i]))
		} else if err := p.read(i-1, rows.At(row+i)); err != nil {
			return err
		}
	}
	curve, err := p.curve()
	if err == nil && r.Running == nil {
		r.mean = p[meanArgument]
		r.sd = p[sdArgument]
		r.Running, err = irt.NewRunning(r.mean, r.sd, rows.Len()/width)
	}
	if err != nil {
		return err
	}
	if p[meanArgument] != r.mean || p[sdArgument] != r.sd {
		return fmt.Errorf("pop_mean and pop_sd change from %v and %v to %v and %v within one group; "+
			"give one population",
			r.mean, r.sd, p[meanArgument], p[sdArgument])
	}
	r.Answer(curve, right)
	return nil
}

func (r *running) DropOldest() {
	if r.skipped > 0 {
		r.skipped--
	} else if r.Running != nil {
		r.Forget()
	}
}

func (r *running) Result(conn host.Conn) (host.Value, error) {
	if r.Running == nil {
		return host.Null, nil
	}
	ability, err := r.Estimate(func() error {
		if conn.Interrupted() {
			return host.ErrInterrupted
		}
		return nil
	})
	return host.Real(r.pick(ability)), err
}
