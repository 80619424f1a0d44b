package bank

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// populationColumns gathers what the rows of a table say about the population and the norm.
type populationColumns struct {
	// margins has one for each dimension, in order of appearance. A single ability has the empty name.
	margins []margin
	index   map[string]int
	stated  bool
}

type margin struct {
	dimension    string
	cohort, norm moments
	// correlations are the norm's, by the other dimension.
	correlations map[string]model.Number
}

// moments are kept as SQL values, so that an unknown one equals another.
type moments struct{ mean, sd host.Value }

func readMoments(r *record, prefix string, mean, sd model.Number) moments {
	return moments{host.Real(r.number(prefix+"_mean", mean)), host.Real(r.number(prefix+"_sd", sd))}
}

func (m moments) numbers() (mean, sd model.Number) { return asNumber(m.mean), asNumber(m.sd) }

func (p *populationColumns) read(r *record, dimension string) {
	own := margin{dimension: dimension, cohort: readMoments(r, "pop", 0, 1)}
	mean, sd := own.cohort.numbers()
	own.norm = readMoments(r, "norm", mean, sd)
	if !r.has("pop_mean") && !r.has("pop_sd") {
		own.cohort = own.norm
	}
	i, seen := p.index[dimension]
	if seen {
		first := p.margins[i]
		for _, pair := range []struct {
			prefix     string
			own, first moments
		}{{"pop", own.cohort, first.cohort}, {"norm", own.norm, first.norm}} {
			if pair.own != pair.first {
				r.fail("%s_mean and %[1]s_sd are %v and %v, but %v and %v in the first row; "+
					"items from different fits need irt_link or anchor=, and one population",
					pair.prefix, pair.own.mean, pair.own.sd, pair.first.mean, pair.first.sd)
			}
		}
		return
	}
	if text := r.value("correlations").Text; text != "" && json.Unmarshal([]byte(text), &own.correlations) != nil {
		r.fail(`correlations is %s; write a JSON object such as {"algebra": 0.6}`, r.value("correlations"))
	}
	if p.index == nil {
		p.index = map[string]int{}
	}
	p.index[dimension] = len(p.margins)
	p.margins = append(p.margins, own)
	p.stated = slices.ContainsFunc([]string{"pop_mean", "pop_sd", "norm_mean", "norm_sd"}, r.has)
}

// bank returns a bank with the population and the norm, and no items yet.
func (p *populationColumns) bank() (b irt.Bank, err error) {
	b.Population = irt.Normal(0, 1)
	b.Population.Assumed = !p.stated
	named := slices.DeleteFunc(slices.Clone(p.margins), func(m margin) bool { return m.dimension == "" })
	if len(named) == 0 {
		if len(p.margins) > 0 {
			b.Population.Mean, b.Population.SD = p.margins[0].cohort.numbers()
			b.Norm.Mean, b.Norm.SD = p.margins[0].norm.numbers()
		}
		return b, nil
	}
	// The rows give only the norm's correlations, so the norm is the population too.
	for _, m := range named {
		mean, sd := m.norm.numbers()
		if !mean.Known() {
			return b, errors.New("its rows have dimensions but no norm; store the fit's JSON instead, " +
				"or leave out the pop_ and norm_ columns for uncorrelated standard normal abilities")
		}
		b.Population.Dimensions = append(b.Population.Dimensions, irt.Dimension{Name: m.dimension, Mean: mean, SD: sd})
		for _, other := range slices.Sorted(maps.Keys(m.correlations)) {
			if p.listsPair(m.dimension, other) {
				b.Population.Correlations = append(b.Population.Correlations, irt.Correlation{
					Dimension: m.dimension, Other: other, Correlation: m.correlations[other], SE: model.Unknown,
				})
			}
		}
	}
	return b, nil
}

// listsPair reports whether a correlation is taken from one dimension's rows.
// It is not if the table lacks the other dimension, or if that gives it first.
// Where the two rows disagree both are taken, and the model refuses the pair.
func (p *populationColumns) listsPair(dimension, other string) bool {
	own := p.index[dimension]
	i, known := p.index[other]
	if !known || i == own {
		return false
	}
	return own < i || p.margins[i].correlations[dimension] != p.margins[own].correlations[other]
}
