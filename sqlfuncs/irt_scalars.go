package sqlfuncs

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

var curveArguments = []function.Argument{
	{Name: "a", Help: "The item's slope."},
	{Name: "b", Help: "The item's difficulty."},
	{
		Name: "c", Optional: true,
		Help: "The chance of guessing rightly; 0 if left out. NULL is an error, since it marks a polytomous item.",
	},
	{Name: "scale", Help: "The constant in the formula; 1 if left out.", Optional: true},
}

func irtProb() *function.Function {
	return atAbility(function.Function{
		Name:    "irt_prob",
		Help:    "Gives the chance of a right answer to a 0/1 item.",
		Example: "SELECT irt_prob(0.5, 1.2, -0.3, 0.2)",
	}, func(p, _ float64) float64 { return p })
}

func irtInfo() *function.Function {
	return atAbility(function.Function{
		Name:    "irt_info",
		Help:    "Gives the Fisher information of a 0/1 item.",
		Example: "SELECT irt_info(0.5, 1.2, -0.3, 0.2)",
	}, func(_, information float64) float64 { return information })
}

// atAbility completes the declaration of a scalar of an ability and an item's parameters.
func atAbility(f function.Function, pick func(p, information float64) float64) *function.Function {
	theta := function.Argument{Name: "theta", Help: "The ability. The result is NULL if theta, a or b is."}
	f.Arguments = slices.Concat([]function.Argument{theta}, curveArguments)
	f.Pure = func(arguments []host.Value) (host.Value, error) {
		if arguments[0].Kind == response.None || arguments[1].Kind == response.None ||
			arguments[2].Kind == response.None {
			return host.Null, nil
		}
		theta, ok := host.Number(arguments[0])
		if !ok {
			return host.Null, fmt.Errorf("theta is %s, which is not a number", arguments[0])
		}
		p := defaultParameters
		for i := 1; i < len(arguments); i++ {
			if arguments[i].Kind == response.Real {
				p[i-1] = math.Float64frombits(uint64(arguments[i].Bits))
			} else if err := p.read(i-1, arguments[i]); err != nil {
				return host.Null, err
			}
		}
		curve, err := p.curve()
		return host.Real(pick(curve.At(theta))), err
	}
	return &f
}

// parameters holds the arguments that describe an item and its population.
type parameters [6]float64

// The positions in [parameters].
const (
	slopeArgument = iota
	difficultyArgument
	guessingArgument
	scaleArgument
	meanArgument
	sdArgument
)

var defaultParameters = parameters{scaleArgument: 1, sdArgument: 1}

var errPolytomousRow = errors.New("c is NULL, as in the row of a polytomous item, whose curve a and b do not give; " +
	"use irt_curves or the table form of irt_eap, or for a 0/1 item with a blank c write coalesce(c, 0)")

// read takes the i-th parameter from an argument.
func (p *parameters) read(i int, v host.Value) error {
	x, ok := host.Number(v)
	switch {
	case i == guessingArgument && v.Kind == response.None:
		return errPolytomousRow
	case ok || i == guessingArgument && host.Blank(v):
		p[i] = x
		return nil
	case i >= meanArgument:
		return fmt.Errorf("%s is %s, which is not a number; give a fit's norm_mean and norm_sd, "+
			"or for a histogram use the table form of irt_eap", runningArguments[1+i].Name, v)
	}
	return fmt.Errorf("%s is %s, which is not a number; join each row to its item's parameters",
		runningArguments[1+i].Name, v)
}

func (p *parameters) curve() (irt.Logistic, error) {
	return irt.NewLogistic(p[slopeArgument], p[difficultyArgument], p[guessingArgument], p[scaleArgument])
}
