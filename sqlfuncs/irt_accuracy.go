package sqlfuncs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	cutsHandle = option.NewParsed("cuts", "X,X,…", "",
		"The abilities at which one level ends and the next begins; for a pass mark, just one.", parseCuts)
	decidingMethodHandle = option.NewChoice("method", "The estimator on which the decisions are made.",
		irt.EAP, irt.MAP, irt.WLE)
)

// parseCuts also takes a JSON array.
func parseCuts(list string) (cuts []float64, _ error) {
	const mostCuts = 100
	for text := range strings.SplitSeq(strings.Trim(list, "[]"), ",") {
		cut, ok := host.Number(host.Text(strings.TrimSpace(text)))
		if !ok || len(cuts) == mostCuts {
			return nil, fmt.Errorf("give up to %d abilities with commas between them, as in cuts=-0.5,1", mostCuts)
		}
		cuts = append(cuts, cut)
	}
	return cuts, nil
}

func irtAccuracy() *function.Function {
	type row = *irt.Decisions
	return &function.Function{
		Name:      "irt_accuracy",
		Help:      "Says how often a pass mark or a set of levels puts persons where they belong, and would again.",
		Example:   "SELECT cut, accuracy, consistency FROM irt_accuracy('ecpe', irt_fit('ecpe'), 'cuts=-0.5,1')",
		Arguments: responsesAndModel,
		Options:   scoringOptions(cutsHandle.Spec, decidingMethodHandle.Spec, scoredFormHandle.Spec, seedHandle.Spec),
		Table: function.NewTable(decisionRows,
			realColumn("cut", "The cut; NULL in the last row, which is for all levels at once.",
				func(r row) model.Number { return r.Cut }),
			realColumn("accuracy", "The share of persons whose true ability is in the level that they get.",
				func(r row) float64 { return r.Accuracy }),
			realColumn("consistency", "The share who would get the same level on a second sitting of the same items.",
				func(r row) float64 { return r.Consistency }),
			realColumn("above", "The share whose estimate is at or above the cut.",
				func(r row) model.Number { return r.Above }),
			realColumn("too_high", "The share who get a higher level than their true one.",
				func(r row) float64 { return r.TooHigh }),
			realColumn("too_low", "The share who get a lower one.", func(r row) float64 { return r.TooLow }),
			intColumn("n", "The number of persons with an answer.", func(r row) int { return r.Persons }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
		),
	}
}

func decisionRows(c *function.Call) (rows function.Rows[*irt.Decisions], err error) {
	if !cutsHandle.Given(c.Options) {
		return rows, errors.New("give the pass mark or the levels' cuts as abilities, as in 'cuts=-0.5,1'")
	}
	form, err := readIRTForm(c, scoredFormHandle)
	if err != nil {
		return rows, err
	}
	return withAnswers(c, func(m *irt.Model, data *response.Data) (rows function.Rows[*irt.Decisions], err error) {
		items, err := form.given(m)
		if err != nil {
			return rows, err
		}
		decisions, err := m.Accuracy(c.Job, data, irt.AccuracyOptions{
			Cuts:   cutsHandle.Get(c.Options),
			Method: decidingMethodHandle.Get(c.Options),
			Form:   items,
			Seed:   uint64(seedHandle.Get(c.Options)),
		})
		return function.List(decisions), err
	})
}
