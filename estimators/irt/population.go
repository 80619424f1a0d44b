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

// Distribution is the abilities of one group: normal, or a histogram with
// Weights on equally spaced Nodes, of which Mean and SD are the moments.
type Distribution struct {
	Mean    model.Number `json:"mean"`
	SD      model.Number `json:"sd"`
	Nodes   []float64    `json:"nodes,omitempty"`
	Weights []float64    `json:"weights,omitempty"`
}

// Group is one of several populations.
type Group struct {
	ID        response.ID `json:"group"`
	N         int         `json:"n"`
	Reference bool        `json:"reference"`
	Distribution
	Flags response.Flags `json:"flags"`
}

// Population is the distribution of ability. With Groups, it is the reference
// group's. Its Mean and SD are unknown in a table copied from a fit that had
// groups or a histogram.
type Population struct {
	Distribution
	Groups []Group `json:"groups,omitempty"`
}

// Normal returns a single normal population.
func Normal(mean, sd float64) Population {
	return Population{Distribution: Distribution{Mean: model.Number(mean), SD: model.Number(sd)}}
}

// IsNormal reports whether Mean and SD say all that there is to say.
func (p Population) IsNormal() bool { return p.Groups == nil && p.Nodes == nil }

func (p Population) check() error {
	if !p.Mean.Known() && !p.SD.Known() && p.IsNormal() {
		return nil
	}
	for _, group := range p.Groups {
		if err := group.check(); err != nil {
			return fmt.Errorf("group %s: %w", group.ID, err)
		}
	}
	return p.Distribution.check()
}

func (d Distribution) check() error {
	mean, sd := d.moments()
	switch {
	case !(math.Abs(mean) < largest && sd > 1e-9*max(1e-3, math.Abs(mean)) && sd < largest):
		return fmt.Errorf("the population has mean %v and SD %v; pop_mean must be a number and pop_sd above 0", d.Mean, d.SD)
	case d.Nodes == nil && d.Weights == nil:
		return nil
	case len(d.Nodes) < 2 || len(d.Nodes) != len(d.Weights) || floats.Min(d.Weights) < 0 || math.Abs(floats.Sum(d.Weights)-1) > 1e-6:
		return errors.New("the population's histogram needs a weight for each node, and they must sum to 1")
	}
	for q, node := range d.Nodes {
		if !(d.spacing() > 0 && math.Abs(node) < largest && math.Abs(node-d.Nodes[0]-float64(q)*d.spacing()) < 1e-6*d.spacing()) {
			return errors.New("the nodes of the population's histogram must rise in equal steps")
		}
	}
	return nil
}

func (d Distribution) moments() (mean, sd float64) { return float64(d.Mean), float64(d.SD) }

func (d Distribution) spacing() float64 {
	return (d.Nodes[len(d.Nodes)-1] - d.Nodes[0]) / float64(len(d.Nodes)-1)
}

// Of returns the distribution of each group of the data.
func (p Population) Of(groups []response.ID) ([]Distribution, error) {
	switch {
	case !p.SD.Known():
		return nil, errors.New("pop_mean and pop_sd are NULL in this table, as in a copy of a fit with groups or population=histogram, " +
			"which a table cannot hold; use the fit's JSON or its name in psyql_models, or give pop_mean= and pop_sd= for a normal population")
	case p.Groups == nil || groups == nil:
		return slices.Repeat([]Distribution{p.Distribution}, max(1, len(groups))), nil
	}
	known := make([]response.ID, len(p.Groups))
	for g, group := range p.Groups {
		known[g] = group.ID
	}
	index, distributions := response.NewIndex(known), make([]Distribution, len(groups))
	for g, id := range groups {
		if index.Find(id) < 0 {
			return nil, fmt.Errorf("group %s is not in the model, which has %s; leave its persons out, or score them with pop_mean= and pop_sd=", id, response.Sample(known))
		}
		distributions[g] = p.Groups[index.Find(id)].Distribution
	}
	return distributions, nil
}

// weigh sets each node's share. Between its own nodes, a histogram is interpolated.
func (d Distribution) weigh(nodes, dst []float64) {
	mean, sd := d.moments()
	for q, theta := range nodes {
		if d.Nodes == nil {
			z := (theta - mean) / sd
			dst[q] = math.Exp(-z * z / 2)
			continue
		}
		at := (theta - d.Nodes[0]) / d.spacing()
		below, beyond := math.Modf(at + 1e-9)
		switch i := int(below); {
		case at < -1e-9 || at > float64(len(d.Nodes)-1)+1e-9:
			dst[q] = 0
		case i+1 < len(d.Nodes):
			dst[q] = d.Weights[i]*(1-beyond) + d.Weights[i+1]*beyond
		default:
			dst[q] = d.Weights[i]
		}
	}
	floats.Scale(1/floats.Sum(dst), dst)
}

// rescale returns the distribution of origin + unit·θ.
func (d Distribution) rescale(origin, unit float64) Distribution {
	mean, sd := d.moments()
	d.Mean, d.SD, d.Nodes = model.Number(origin+unit*mean), model.Number(unit*sd), slices.Clone(d.Nodes)
	for q, node := range d.Nodes {
		d.Nodes[q] = origin + unit*node
	}
	return d
}
