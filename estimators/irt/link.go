package irt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// LinkMethod is a way to find the line θ* = origin + unit·θ between two scales.
type LinkMethod string

// The methods of linking.
const (
	StockingLord LinkMethod = "stocking_lord" // matches the common items' expected totals
	Haebara      LinkMethod = "haebara"       // matches each one's probabilities
	MeanSigma    LinkMethod = "mean_sigma"    // matches their thresholds' mean and SD
)

// Linked is a model on a reference's scale.
type Linked struct {
	*Model
	Common []CommonItem `json:"-"`
}

// CommonItem is an item that both models have. Drift is Linked − Reference.
type CommonItem struct {
	ID                          response.ID
	B, Linked, Reference, Drift model.Number
	Flags                       response.Flags
}

// An item is flagged when it drifts by more than this many of the reference
// population's SDs, and by more than two standard errors where those are known.
const mostDrift = 0.5

type pair struct{ own, reference *Item }

// Link puts a model on the scale of a reference, through the items that they share.
func Link(job *work.Job, m, reference *Model, method LinkMethod) (*Linked, error) {
	pairs, err := commonItems(m, reference)
	if err != nil {
		return nil, err
	}
	// Two models whose slopes are all fixed differ only in their zero.
	fixedUnit := !slices.ContainsFunc(pairs, func(p pair) bool { return !p.own.Kind.unitSlope() || !p.reference.Kind.unitSlope() })
	origin, unit, err := matchMoments(pairs, fixedUnit, method)
	curves := make([]curve, len(pairs))
	for i, p := range pairs {
		curves[i] = p.reference.curve(0, 1)
	}
	population := Normal(metric(reference.Population.Distribution, curves)).Distribution
	if err == nil && method != MeanSigma {
		origin, unit, err = matchCurves(job, pairs, population, method, origin, unit, fixedUnit)
	}
	if err != nil {
		return nil, err
	}
	linked := &Linked{}
	if linked.Model, err = m.rescale(origin, unit, pairs[0].reference.Scale, fixedUnit); err != nil {
		return nil, err
	}
	for _, p := range pairs {
		moved := &linked.Items[m.catalog.Find(p.own.ID)]
		drift, noise := moved.B-p.reference.B, math.Hypot(orZero(moved.SEB), orZero(p.reference.SEB))
		moved.Flags |= response.Drift.If(math.Abs(float64(drift)) > max(mostDrift*float64(population.SD), 2*noise))
		linked.Common = append(linked.Common, CommonItem{p.own.ID, p.own.B, moved.B, p.reference.B, drift, moved.Flags})
	}
	return linked, nil
}

func orZero(x model.Number) float64 {
	if x.Known() {
		return float64(x)
	}
	return 0
}

func commonItems(m, reference *Model) (pairs []pair, err error) {
	found, err := reference.catalog.Locate(m.catalog.IDs, "the model to be linked")
	if err != nil {
		return nil, err
	}
	for _, item := range m.catalog.Usable() {
		if i := found[item]; i >= 0 {
			if own, theirs := m.curves[item].Steps, reference.curves[i].Steps; own != theirs {
				return nil, fmt.Errorf("item %s has %d scores in the model and %d in the reference; leave it out of one", m.Items[item].ID, own+1, theirs+1)
			}
			pairs = append(pairs, pair{&m.Items[item], &reference.Items[i]})
		}
	}
	if pairs == nil {
		return nil, errors.New("no item in common has parameters in both models")
	}
	return pairs, nil
}

// rescale returns the model on the scale origin + unit·θ, with another constant in its formula.
func (m *Model) rescale(origin, unit, scale float64, fixedUnit bool) (*Model, error) {
	o, u := model.Number(origin), model.Number(unit)
	line := func(origin model.Number, values []model.Number) []model.Number {
		values = slices.Clone(values)
		for k := range values {
			values[k] = origin + u*values[k]
		}
		return values
	}
	items, population := slices.Clone(m.Items), Population{Distribution: m.Population.rescale(origin, unit)}
	for i := range items {
		it := &items[i]
		factor := model.Number(it.Scale/scale) / u
		it.A, it.SEA, it.Scale, it.Flags = it.A*factor, it.SEA*factor, scale, it.Flags&^response.Drift
		it.B, it.SEB, it.Steps, it.SESteps = o+u*it.B, u*it.SEB, line(o, it.Steps), line(0, it.SESteps)
		if !fixedUnit && it.Kind == Rasch {
			it.Kind = OnePL
		} else if !fixedUnit && it.Kind == PCM {
			it.Kind = GPCM
		}
		it.Derive()
	}
	for _, group := range m.Population.Groups {
		group.Distribution = group.rescale(origin, unit)
		population.Groups = append(population.Groups, group)
	}
	moved, err := NewModel(items, population)
	if err != nil {
		return nil, err
	}
	name := moved.Model
	moved.Summary, moved.RHat, moved.ESS = m.Summary, m.RHat, m.ESS
	moved.Model = name
	return moved, nil
}
