package sqlfuncs

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

func irtProb() *function.Function {
	return atAbility(function.Function{
		Name: "irt_prob", Help: "Gives the chance of a right answer to a 0/1 item.", Example: "SELECT irt_prob(0.5, 1.2, -0.3, 0.2)",
	}, func(p, _ float64) float64 { return p })
}

func irtInfo() *function.Function {
	return atAbility(function.Function{
		Name: "irt_info", Help: "Gives the Fisher information of a 0/1 item.", Example: "SELECT irt_info(0.5, 1.2, -0.3, 0.2)",
	}, func(_, information float64) float64 { return information })
}

// atAbility completes the declaration of a scalar of an ability and an item's parameters.
func atAbility(f function.Function, pick func(p, information float64) float64) *function.Function {
	f.Arguments = slices.Concat([]function.Argument{{Name: "theta", Help: "The ability. The result is NULL if theta, a or b is."}}, curveArguments)
	f.Pure = func(arguments []host.Value) (host.Value, error) {
		if slices.Contains(arguments[:3], host.Null) {
			return host.Null, nil
		}
		theta, ok := host.Number(arguments[0])
		if !ok {
			return host.Null, fmt.Errorf("theta is %s, which is not a number", arguments[0])
		}
		p := defaultParameters
		for i, v := range arguments[1:] {
			if err := p.read(i, v); err != nil {
				return host.Null, err
			}
		}
		curve, err := p.curve()
		return host.Real(pick(curve.At(theta))), err
	}
	return &f
}
