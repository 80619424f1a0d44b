package irt

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// reporter turns a fit's vector into a model on the scale that users see.
type reporter struct {
	*fit
	x          []float64
	covariance covariance
	// sdIndex is the position of the reference group's SD if the unit is its inverse, or −1.
	sdIndex      int
	origin, unit float64
}

func (f *fit) report(estimate engine.Estimate, loglik float64, covariance covariance) (*Model, error) {
	data, groups := f.layout.Data, f.groups(estimate.X)
	r := reporter{f, estimate.X, covariance, -1, f.origin, f.unit}
	if mean, sd := groups[f.reference].moments(); !f.anchored {
		// A 1PL is fitted as a Rasch model, whose SD is the common slope.
		if f.fixedSlope && f.Models.Binary == OnePL {
			r.unit, r.sdIndex = 1/sd, f.itemParameters()+2*f.reference+1
		} else if !f.fixedSlope {
			r.unit = 1 / sd
		}
		r.origin = -mean * r.unit
	}
	shared := response.NotConverged.If(!estimate.Converged) | groups[f.reference].flags()
	items, design := make([]Item, len(f.items)), f.designFlags()
	for item := range items {
		items[item] = r.item(item)
		items[item].Flags |= shared | design[item]
	}
	m, err := NewModel(items, r.population(groups))
	if err != nil {
		return nil, err
	}
	m.Model, m.NParameters = f.Models.String(), f.freeParameters().size()
	if f.Histogram {
		m.NParameters += len(groups) * (len(f.nodes) - 3)
	}
	m.SetFit(data, loglik, estimate.Iterations, estimate.Converged)
	return m, nil
}

// flags is for a distribution in the units of the fit.
func (d Distribution) flags() response.Flags {
	return response.Boundary.If(d.SD <= 1.01*leastSD || d.SD >= 0.99*mostSD)
}

func (r reporter) population(groups []Distribution) Population {
	data, sizes, flags := r.layout.Data, groupSizes(r.layout.Data), make([]response.Flags, len(groups))
	for g, group := range groups {
		flags[g] = group.flags() | response.Prior.If(r.groupPriors[g].persons > 0) | response.FewResponses.If(sizes[g] < response.FewResponsesBelow)
		groups[g] = group.rescale(r.origin, r.unit)
	}
	if reference := &groups[r.reference]; !r.anchored { // exactly, not to rounding
		if reference.Mean = 0; r.unit != 1 {
			reference.SD = 1
		}
	}
	p := Population{Distribution: groups[r.reference]}
	for g, id := range data.Groups {
		p.Groups = append(p.Groups, Group{ID: id, N: int(math.Round(sizes[g])), Reference: g == r.reference, Distribution: groups[g], Flags: flags[g]})
	}
	return p
}

func (r reporter) item(item int) Item {
	u, id, tally := &r.items[item], r.layout.Data.Items[item], r.layout.Data.Tallies[item]
	it := NewItem(id, u.kind, r.Scale)
	it.N, it.Mean, it.Flags = &tally.N, model.Number(tally.Mean()), tally.Flags()
	switch anchor := r.anchor(item); {
	case anchor != nil:
		it.A, it.B, it.C, it.Steps = anchor.A*model.Number(anchor.Scale/r.Scale), anchor.B, anchor.C, anchor.Steps
		it.Flags &= response.NoResponses
	case tally.N == 0:
		return it
	default:
		r.estimates(&it, u)
		if r.covariance != nil && u.free() > 0 {
			r.standardErrors(&it, u)
		}
	}
	it.Flags |= response.NegativeSlope.If(it.A < 0)
	it.Derive()
	return it
}

func (f *fit) anchor(item int) *Item {
	if f.anchored {
		if i := f.Anchor.catalog.Find(f.layout.Data.Items[item]); i >= 0 {
			return &f.Anchor.Items[i]
		}
	}
	return nil
}

// flattest keeps a difficulty finite where the slope is zero.
const flattest = 1e-6

func (r reporter) slope(u *unknown) float64 {
	a := u.curve(r.x).slope()
	return math.Copysign(max(math.Abs(a), flattest), a)
}

func (r reporter) estimates(it *Item, u *unknown) {
	c, a := u.curve(r.x), r.slope(u)
	if it.A = model.Number(a / r.unit / r.Scale); u.kind.unitSlope() {
		it.A = 1
	}
	for _, d := range c.intercepts() {
		it.B = model.Number(r.origin - r.unit*d/a)
		if u.kind.Polytomous() {
			it.Steps = append(it.Steps, it.B)
		}
	}
	if !u.kind.Polytomous() {
		it.C = model.Number(c.floor())
	}
	it.Flags |= response.Prior.If(u.weakPrior) | response.Boundary.If(u.free() == 0 || u.stepFirmness < 0.01)
	for k, value := range c.parameters {
		it.Flags |= response.Boundary.If(u.atBound(k, value))
	}
}
