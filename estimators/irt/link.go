package irt

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/linking"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// LinkMethod is a way to find the [Line] between two scales.
type LinkMethod string

// The methods of linking.
const (
	StockingLord LinkMethod = "stocking_lord" // matches the common items' expected totals
	Haebara      LinkMethod = "haebara"       // matches each one's probabilities
	MeanSigma    LinkMethod = "mean_sigma"    // matches their thresholds' mean and SD
)

var linkCriteria = map[LinkMethod]linking.Criterion{
	StockingLord: linking.StockingLord, Haebara: linking.Haebara, MeanSigma: linking.MeanSigma,
}

// LinkOptions says how to link. The zero value is Stocking and Lord's method with purification.
type LinkOptions struct {
	Method LinkMethod
	// MostDrift is how many logits apart an item's curves may lie; 0 means 0.3.
	MostDrift float64
	// KeepDrifted lets the items that have drifted help to set the line.
	KeepDrifted bool
}

// Line takes an ability θ to Intercept + Slope·θ. The standard errors are the linking error: how much the line depends
// on the choice of common items.
type Line struct {
	Intercept   model.Number `json:"intercept"`
	Slope       model.Number `json:"slope"`
	SEIntercept model.Number `json:"se_intercept"`
	SESlope     model.Number `json:"se_slope"`
}

// Linked is a model on a reference's scale. Its Link is the line that put it there.
type Linked struct {
	*Model
	Common []CommonItem
}

// CommonItem is an item that both models have.
type CommonItem struct {
	ID response.ID
	// B, Linked and Reference are its difficulty as it was, after linking and in the reference.
	B, Linked, Reference model.Number
	// CurveDrift is how far apart the two whole curves lie, in logits.
	CurveDrift float64
	// Used says whether the item helped to set the line.
	Used  bool
	Flags response.Flags
}

// Link puts a model on the scale of a reference, through the items that they share. The result takes the reference's
// norm if that states a population, so that the same answers get the same score under both.
func Link(job *work.Job, m, reference *Model, options LinkOptions) (*Linked, error) {
	const usualDrift = 0.3
	common, err := commonItems(m, reference)
	if err != nil {
		return nil, err
	}
	problem := linking.Problem{
		Criterion: linkCriteria[options.Method],
		MostDrift: cmp.Or(options.MostDrift, usualDrift),
		Purify:    !options.KeepDrifted,
		FixedUnit: true,
	}
	var ownCurves, referenceCurves []itemmodel.Curve
	for _, c := range common {
		pair := linking.Pair{Own: m.linkingEstimate(c.own), Reference: reference.linkingEstimate(c.reference)}
		problem.Pairs = append(problem.Pairs, pair)
		problem.FixedUnit = problem.FixedUnit &&
			pair.Own.Curve.Model.Slope == itemmodel.Fixed && pair.Reference.Curve.Model.Slope == itemmodel.Fixed
		ownCurves = append(ownCurves, pair.Own.Curve)
		referenceCurves = append(referenceCurves, pair.Reference.Curve)
	}
	problem.Own = m.populationFor(ownCurves)
	problem.Reference = reference.populationFor(referenceCurves)
	solution, err := problem.Solve(job)
	if err != nil {
		return nil, err
	}

	bank := m.rescaled(solution.Line, reference.Items[common[0].reference].Scale, problem.FixedUnit)
	if !reference.Population.Assumed && !reference.Norm.unstated() {
		bank.Norm = reference.Norm
	}
	linked := &Linked{}
	for i, c := range common {
		item := &bank.Items[c.own]
		verdict := solution.Pairs[i]
		item.Flags |= response.Drift.If(verdict.Drifted) | response.Flat.If(verdict.Flat)
		linked.Common = append(linked.Common, CommonItem{
			ID: item.ID, B: m.Items[c.own].B, Linked: item.B, Reference: reference.Items[c.reference].B,
			CurveDrift: verdict.Drift, Used: verdict.Used, Flags: item.Flags,
		})
	}
	linked.Model, err = m.onScale(bank)
	if err != nil {
		return nil, err
	}
	linked.Link = &Line{
		Intercept: model.Number(solution.Origin), SEIntercept: model.Number(solution.SE.Origin),
		Slope: model.Number(solution.Unit), SESlope: model.Number(solution.SE.Unit),
	}
	return linked, nil
}

// commonItem is an item's position in each of two models.
type commonItem struct{ own, reference int }

func commonItems(m, reference *Model) (common []commonItem, err error) {
	if m.Multidimensional() || reference.Multidimensional() {
		return nil, errors.New("a line links one dimension; fit a model that has several with anchor=")
	}
	found, err := reference.catalog.Locate(m.catalog.IDs, "the model to be linked")
	if err != nil {
		return nil, err
	}
	sameAnswer := func(x, y NominalAnswer) bool { return x.Answer.Key() == y.Answer.Key() }
	for _, own := range m.catalog.Usable() {
		if found[own] < 0 {
			continue
		}
		item := &m.Items[own]
		other := &reference.Items[found[own]]
		if item.Categories() != other.Categories() {
			return nil, fmt.Errorf("item %s has %d scores in the model and %d in the reference; leave it out of one",
				item.ID, item.Categories(), other.Categories())
		}
		if !slices.EqualFunc(item.Answers, other.Answers, sameAnswer) {
			return nil, fmt.Errorf("item %s has other answers in the model than in the reference; leave it out of one",
				item.ID)
		}
		common = append(common, commonItem{own: own, reference: found[own]})
	}
	if common == nil {
		return nil, errors.New("no item in common has parameters in both models")
	}
	return common, nil
}

func (m *Model) linkingEstimate(index int) linking.Estimate {
	item := &m.Items[index]
	e := linking.Estimate{
		Curve:   m.curves[index],
		SE:      float64(zeroIfUnknown(item.SEB)),
		Flat:    item.Flags.Has(response.Flat),
		Drifted: item.Flags.Has(response.Drift),
	}
	if item.N != nil {
		e.Answers = float64(*item.N)
	}
	return e
}

// populationFor returns the mean and SD of the model's persons, unless those do not suit the curves, as when a bank on
// a reporting scale comes without its population. They are then read off the curves.
func (m *Model) populationFor(curves []itemmodel.Curve) linking.Normal {
	const (
		// Items do not suit a population if their slopes are under this many logits an SD, or their centre is over
		// this many SDs from its mean.
		flattest, farthest = 0.1, 6
	)
	population := linking.Normal{Mean: 0, SD: 1}
	for _, d := range []Distribution{m.Norm, m.Population.Pooled()} {
		if d.SD.Known() {
			population.Mean, population.SD = d.moments()
		}
	}
	// Weighting by the squared slopes keeps a flat item's distant threshold from having a say.
	var slopes, weights, centre float64
	for _, c := range curves {
		if a := c.Slope(); a != 0 {
			slopes += math.Abs(a)
			weights += a * a
			centre += a * a * linking.Location(c)
		}
	}
	slope := slopes / float64(len(curves))
	centre /= weights
	if slope > 1e-9 && (slope*population.SD < flattest || math.Abs(centre-population.Mean) > farthest*population.SD) {
		return linking.Normal{Mean: centre, SD: 1 / slope}
	}
	return population
}

// onScale returns the model with its bank on another scale, where the record of its fit still holds.
func (m *Model) onScale(bank Bank) (*Model, error) {
	moved, err := FromBank(bank)
	if err != nil {
		return nil, err
	}
	name := moved.Model
	moved.Summary = m.Summary
	moved.Model = name
	moved.RHat = m.RHat
	moved.ESS = m.ESS
	return moved, nil
}
