package sqlfuncs

import (
	"errors"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
	"github.com/psyql/psyql/sqlfuncs/internal/report"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

var (
	reportSubject = option.NewChoice("for",
		"What the page is about: the test's items, who in a class needs help with what, or each person alone.",
		report.Subjects...)
	reportLanguage = option.NewChoice("lang", "The page's language: English or Chinese.", words.Languages...)
	reportTitle    = option.NewText("title", "TEXT", "The page's heading.")
)

func psyqlReport() *function.Function {
	return &function.Function{
		Name:      "psyql_report",
		Help:      "Writes one self-contained HTML page on a test, a class or each person, from a model of any family.",
		Example:   "SELECT substr(psyql_report('lsat', irt_fit('lsat'), 'title=LSAT, section 7'), 1, 15) AS page",
		Arguments: responsesAndModel,
		Options:   eitherOptions(reportSubject.Spec, reportLanguage.Spec, reportTitle.Spec, normHandle.Spec),
		Scalar:    reportPage,
	}
}

func reportPage(c *function.Call) (host.Value, error) {
	m, err := modelOf[model.Model](c, c.Arguments[1])
	if err != nil {
		return host.Null, err
	}
	in := report.Input{
		For:      reportSubject.Get(c.Options),
		Language: reportLanguage.Get(c.Options),
		Title:    reportTitle.Get(c.Options),
	}
	// A table of items states no population. A test's is estimated, but nobody's results may depend on the others'.
	if diagnosis, ok := m.(*cdm.Model); ok && !diagnosis.Population.Stated() && !classesHandle.Given(c.Options) {
		classes := cdm.AutoClasses
		if in.For != report.Test {
			classes = cdm.Uniform
			in.AssumedPopulation = true
		}
		c.Options = classesHandle.Or(c.Options, string(classes))
	}
	// Items are judged in the cohort that took them, and persons are scored by the norm.
	if in.For == report.Test && m.Head().Family != model.Tracing {
		c.Options = normHandle.Or(c.Options, "own")
	}
	if err := chooseGroups(c, m); err != nil {
		return host.Null, err
	}
	keyed := option.NewText("key", "", "").Given(c.Options) || m.Head().Reading.Key != nil
	page, err := writeReport(c, m, in, in.For == report.Test && keyed && !isNominal(m))
	if errors.Is(err, reader.ErrTooManyChoices) || errors.Is(err, errNoKey) {
		// Free answers and ready scores have no distractors to show.
		page, err = writeReport(c, m, in, false)
	}
	return host.Text(page), err
}

// errNoKey says that the key which a model remembers does not apply to the source.
var errNoKey = errors.New("no answer is a key")

// isNominal reports whether a model takes some raw answers as they are, so that they must not be marked.
func isNominal(m model.Model) bool {
	bank, isIRT := m.(*irt.Model)
	return isIRT && slices.ContainsFunc(bank.Items, func(item irt.Item) bool { return item.Answers != nil })
}

func writeReport(c *function.Call, m model.Model, in report.Input, distractors bool) (string, error) {
	request := reader.Request{Choices: distractors, Purpose: reader.ToScore}
	return withReading(c, request, func(r *reader.Responses) (_ string, err error) {
		scores := r.Data
		if distractors {
			isKey := func(choice response.Choice) bool { return choice.IsKey }
			if !slices.ContainsFunc(slices.Concat(r.Choices...), isKey) {
				return "", errNoKey
			}
			key := classical.Key(r.Choices)
			in.Options, err = key.Options(c.Job, r.Data)
			if err != nil {
				return "", err
			}
			scores, err = key.Mark(c.Job, r.Data)
			if err != nil {
				return "", err
			}
		}
		in.Matched, err = match(c, m, scores)
		if err == nil && in.For == report.Test {
			in.Matched, err = inCohort(c, in.Matched)
		}
		if err != nil {
			return "", err
		}
		return report.Write(c.Job, in)
	})
}
