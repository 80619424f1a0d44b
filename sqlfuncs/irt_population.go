package sqlfuncs

import (
	"cmp"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// The options that choose an IRT model's population.
var (
	// normHandle is declared by the functions that score individuals. Those use the model's norm by default; all
	// others use the cohort that was fitted.
	normHandle = option.NewChoice("norm",
		"IRT: the prior for a person: the model's norm, which is the same for everyone, "+
			"or the fitted cohort's own population, or that of the person's group.", "model", "own")
	popMeanHandle = option.NewNumber("pop_mean", "",
		"IRT: use a normal population with this mean, in place of the model's.", -1e9, 1e9)
	popSDHandle = option.NewNumber("pop_sd", "",
		"IRT: use a normal population with this SD, in place of the model's.", 1e-6, 1e9)
	personGroupHandle = option.NewText("group", "COLUMN",
		"IRT: the person's group, for a model with groups; by default the column that the fit used.")

	normalOptions = []option.Spec{popMeanHandle.Spec, popSDHandle.Spec}
)

// scoringOptions are those of a function that scores individuals from their responses.
func scoringOptions(own ...option.Spec) []option.Spec {
	return irtOptions(append(own, normHandle.Spec)...)
}

func usesNorm(c *function.Call) bool {
	return c.Options.Declares(normHandle.Key) && normHandle.Get(c.Options) != "own"
}

func statesPopulation(c *function.Call) bool {
	return popMeanHandle.Given(c.Options) || popSDHandle.Given(c.Options)
}

// irtPopulated gives a model the population that the call asks for.
func irtPopulated(c *function.Call, m *irt.Model) (*irt.Model, error) {
	if usesNorm(c) {
		m = m.ByNorm()
	}
	if !statesPopulation(c) {
		return m, nil
	}
	restate := func(mean, sd *model.Number) {
		if popMeanHandle.Given(c.Options) {
			*mean = model.Number(popMeanHandle.Get(c.Options))
		}
		if popSDHandle.Given(c.Options) {
			*sd = model.Number(popSDHandle.Get(c.Options))
		}
	}
	stated := irt.Distribution{
		Mean: m.Population.Mean, SD: m.Population.SD,
		Dimensions: slices.Clone(m.Population.Dimensions), Correlations: m.Population.Correlations,
	}
	restate(&stated.Mean, &stated.SD)
	for d := range stated.Dimensions {
		restate(&stated.Dimensions[d].Mean, &stated.Dimensions[d].SD)
	}
	return m.WithPopulation(irt.Population{Distribution: stated})
}

// chooseGroups has the reader take each person's group where that chooses their prior.
func chooseGroups(c *function.Call, m model.Model) error {
	if diagnosis, ok := m.(*cdm.Model); ok {
		return chooseDiagnosisGroups(c, diagnosis)
	}
	grouped, isIRT := m.(*irt.Model)
	if !isIRT || grouped.Population.Groups == nil || statesPopulation(c) {
		return c.Options.Refuse("where the model has one population", personGroupHandle.Key)
	}
	if c.Options.Declares(personGroupHandle.Key) && !usesNorm(c) {
		c.Options = personGroupHandle.Or(c.Options, cmp.Or(grouped.Options[personGroupHandle.Key], "group"))
	}
	return nil
}
