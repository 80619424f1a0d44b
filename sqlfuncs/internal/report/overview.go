package report

import (
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// overview is the figures on the test as a whole.
type overview struct {
	Model, Version string
	Test           classical.Test
	Reliability    float64
	// Items counts those of the responses, and Flagged those with a finding.
	Items, Flagged int
	// The cautions.
	FewPersons, NotConverged bool
	PartialCredit            bool
}

// steadyPersons is how many bring the standard error of a correlation down to 0.1.
const steadyPersons = 100

func newOverview(job *work.Job, matched *model.Matched, test classical.Test, items []*item) (o overview, err error) {
	summary := matched.Model.Head()
	o = overview{
		Model: modelName(summary.Model), Version: model.Version, Test: test, Items: len(items),
		FewPersons: test.Persons < steadyPersons, NotConverged: summary.Converged != nil && !*summary.Converged,
		PartialCredit: anyPartialCredit(items),
	}
	for o.Flagged < len(items) && items[o.Flagged].Findings != nil {
		o.Flagged++
	}
	o.Reliability, err = goodness.Reliability(job, matched)
	return o, err
}

func anyPartialCredit(items []*item) bool {
	return slices.ContainsFunc(items, func(it *item) bool { return it.top > 1 })
}

func modelName(kinds string) string {
	return strings.NewReplacer(
		",", " and ", "RASCH", "Rasch", "GRM", "graded response", "GPCM", "generalised partial credit", "PCM", "partial credit", "GDINA", "G-DINA",
	).Replace(strings.ToUpper(kinds))
}

// Verdict words the reliability, by the customary steps of 0.7, 0.8 and 0.9.
func (o overview) Verdict() string {
	// Judge the figure as it is shown, to two decimals.
	switch r := o.Reliability + 0.005; {
	case r >= 0.9:
		return "Reliability is very good: the results can support decisions about individuals."
	case r >= 0.8:
		return "Reliability is good: the results separate stronger from weaker people well."
	case r >= 0.7:
		return "Reliability is fair: enough for comparing groups and guiding teaching, but not for an important decision about one person."
	case r >= 0:
		return "Reliability is low: one person’s result is only a rough guide. More items, or better ones, would raise it."
	}
	return "Reliability cannot be estimated from so few answers."
}
