package irt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Group is one of several populations.
type Group struct {
	ID        response.ID `json:"group"`
	N         int         `json:"n"`
	Reference bool        `json:"reference"`
	Distribution
	Flags response.Flags `json:"flags"`
	// SEMean and SESD are the standard errors of the mean and the SD. They are nil for a moment that is fixed.
	SEMean *model.Number `json:"se_mean,omitempty"`
	SESD   *model.Number `json:"se_sd,omitempty"`
}

// Population is the distribution of ability. With Groups, it is the reference group's. Its Mean and SD are unknown
// in a table copied from a fit that had groups or a histogram.
type Population struct {
	Distribution
	Groups []Group `json:"groups,omitempty"`
	// Assumed says that a table of items stated no population, so that the standard normal stands in for one.
	Assumed bool `json:"assumed,omitzero"`
}

// Normal returns a single normal population.
func Normal(mean, sd float64) Population {
	return Population{Distribution: Distribution{Mean: model.Number(mean), SD: model.Number(sd)}}
}

// IsNormal reports whether Mean and SD say all that there is to say.
func (p Population) IsNormal() bool { return p.Groups == nil && p.shape() == NormalShape }

// complete checks every distribution and sets its Kind.
func (p *Population) complete() error {
	if err := p.Distribution.complete(); err != nil {
		return err
	}
	p.Groups = slices.Clone(p.Groups)
	index := response.NewIndex(p.groupIDs())
	for g := range p.Groups {
		group := &p.Groups[g]
		if err := group.complete(); err != nil {
			return fmt.Errorf("group %s: %w", group.ID, err)
		}
		switch {
		case index.Find(group.ID) != g:
			return fmt.Errorf("group %s appears twice; keep one", group.ID)
		case group.N < 0 || group.unstated():
			return fmt.Errorf("group %s needs n, mean and sd", group.ID)
		case group.Kind != p.Kind || len(group.Nodes) != len(p.Nodes) || !group.sameDimensions(p.Distribution):
			return fmt.Errorf("group %s and the population differ in their kind, nodes or dimensions", group.ID)
		case group.Reference && !(near(group.Mean, p.Mean) && near(group.SD, p.SD)):
			return fmt.Errorf("the population has mean %v and SD %v, but its reference group %s has %v and %v; "+
				"make them equal", p.Mean, p.SD, group.ID, group.Mean, group.SD)
		}
	}
	return nil
}

func (p Population) groupIDs() []response.ID {
	ids := make([]response.ID, len(p.Groups))
	for g, group := range p.Groups {
		ids[g] = group.ID
	}
	return ids
}

// Of returns the distribution of each group of the data.
func (p Population) Of(groups []response.ID) ([]Distribution, error) {
	if p.unstated() {
		return nil, errors.New("pop_mean and pop_sd are NULL in this table, as in a copy of a fit with groups or " +
			"population=histogram, which a table cannot hold; use the fit's JSON or its name in psyql_models, " +
			"or give pop_mean= and pop_sd= for a normal population")
	}
	if p.Groups == nil || groups == nil {
		return slices.Repeat([]Distribution{p.Distribution}, max(1, len(groups))), nil
	}
	index := response.NewIndex(p.groupIDs())
	distributions := make([]Distribution, len(groups))
	for g, id := range groups {
		if index.Find(id) < 0 {
			return nil, fmt.Errorf("group %s is not in the model, which has %s; "+
				"leave its persons out, or score them with pop_mean= and pop_sd=", id, response.Sample(p.groupIDs()))
		}
		distributions[g] = p.Groups[index.Find(id)].Distribution
	}
	return distributions, nil
}

// Pooled returns the distribution of all groups together, weighted by their sizes. Histograms are mixed; normal
// groups give the normal distribution with the mixture's moments.
func (p Population) Pooled() Distribution {
	if len(p.Groups) == 0 {
		return p.Distribution
	}
	shares := make([]float64, len(p.Groups))
	for g, group := range p.Groups {
		shares[g] = float64(max(group.N, 1))
	}
	floats.Scale(1/floats.Sum(shares), shares)
	if p.shape() == MultinormalShape {
		return p.pooledMultinormal(shares)
	}
	pooled := Distribution{Nodes: p.Nodes}
	pooled.Mean, pooled.SD = mixtureMoments(shares, func(g int) (mean, sd model.Number) {
		return p.Groups[g].Mean, p.Groups[g].SD
	})
	if p.shape() == HistogramShape {
		pooled.Weights = make([]float64, len(p.Nodes))
		for g, group := range p.Groups {
			floats.AddScaled(pooled.Weights, shares[g], group.Weights)
		}
	}
	return pooled
}

// mixtureMoments applies the law of total variance: σ² = Σ share·(σ_g² + (μ_g − μ)²).
func mixtureMoments(shares []float64, moments func(g int) (mean, sd model.Number)) (mean, sd model.Number) {
	for g, share := range shares {
		groupMean, _ := moments(g)
		mean += model.Number(share) * groupMean
	}
	variance := 0.0
	for g, share := range shares {
		groupMean, groupSD := moments(g)
		variance += share * float64(groupSD*groupSD+(groupMean-mean)*(groupMean-mean))
	}
	return mean, model.Number(math.Sqrt(variance))
}
