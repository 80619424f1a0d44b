package sqlfuncs

import (
	"errors"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
	"github.com/psyql/psyql/sqlfuncs/internal/report"
)

func psyqlReport() *function.Function {
	return &function.Function{
		Name: "psyql_report", Help: "Writes one self-contained HTML page on a test and a model of either family; with key= it shows the distractors too.",
		Example:   "SELECT substr(psyql_report('lsat', irt_fit('lsat'), 'title=LSAT, section 7'), 1, 15) AS page",
		Arguments: responsesAndModel, Options: eitherOptions(option.Text("title", "TEXT", "The page's heading.")),
		Scalar: func(c *function.Call) (host.Value, error) {
			m, err := modelOf[model.Model](c, c.Arguments[1])
			if err != nil {
				return host.Null, err
			}
			if err := chooseGroups(c, m); err != nil {
				return host.Null, err
			}
			page, err := writeReport(c, m, c.Options.Has("key"))
			if errors.Is(err, reader.ErrTooManyChoices) {
				// Free answers have no distractors to show, but can still be scored.
				page, err = writeReport(c, m, false)
			}
			return host.Text(page), err
		},
	}
}

func writeReport(c *function.Call, m model.Model, distractors bool) (string, error) {
	return withReading(c, reader.Request{Choices: distractors}, func(r *reader.Responses) (_ string, err error) {
		in, scores := report.Input{Title: c.Options.Text("title")}, r.Data
		if key := classical.Key(r.Choices); distractors {
			if in.Options, err = key.Options(c.Job, r.Data); err != nil {
				return "", err
			}
			if scores, err = key.Mark(c.Job, r.Data); err != nil {
				return "", err
			}
		}
		if in.Matched, err = match(c, m, scores); err != nil {
			return "", err
		}
		return report.Write(c.Job, in)
	})
}
