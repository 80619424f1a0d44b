package irt

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// fitPlan is what the options mean for one set of responses. Its slices are parallel to the data's items.
type fitPlan struct {
	FitOptions
	data  *response.Data
	specs []parameter.ItemSpec
	// anchors holds the anchor's item, or nil.
	anchors   []*Item
	reference int
	// The fit works in z, where θ = origin + unit·z.
	origin, unit float64
}

func planFit(data *response.Data, options FitOptions) (p *fitPlan, err error) {
	if data.Responses() == 0 {
		return nil, model.ErrNoResponses
	}
	p = &fitPlan{data: data, unit: 1}
	p.FitOptions, err = options.withDefaults()
	if err != nil {
		return nil, err
	}
	p.reference, err = referenceGroup(data, p.Reference)
	if err != nil {
		return nil, err
	}
	p.anchors, err = locateItems(p.Anchor, data)
	if err != nil {
		return nil, fmt.Errorf("anchor=: %w", err)
	}
	starts, err := locateItems(p.Start, data)
	if err != nil {
		return nil, fmt.Errorf("start=: %w", err)
	}
	kinds, err := p.chosenKinds()
	if err != nil {
		return nil, fmt.Errorf("models=: %w", err)
	}
	if err := p.adoptScale(); err != nil {
		return nil, err
	}
	p.specs = work.MakeDense[parameter.ItemSpec](len(data.Items))
	for item := range p.specs {
		p.specs[item] = p.spec(item, kinds[item], starts[item])
	}
	return p, p.checkScores()
}

// locateItems returns the model's item for each item of the data, or nil.
func locateItems(m *Model, data *response.Data) ([]*Item, error) {
	items := make([]*Item, len(data.Items))
	if m == nil {
		return items, nil
	}
	found, err := m.catalog.Locate(data.Items, "the source")
	for item, i := range found {
		if i >= 0 {
			items[item] = &m.Items[i]
		}
	}
	return items, err
}

func referenceGroup(data *response.Data, id response.ID) (int, error) {
	sizes := fitting.GroupSizes(data)
	if empty := slices.Index(sizes, 0); empty >= 0 {
		return 0, fmt.Errorf("group %s has no responses; leave its persons out of the source", data.Groups[empty])
	}
	if id.Kind != response.None {
		if g := response.NewIndex(data.Groups).FindTyped(id.Key()); g >= 0 {
			return g, nil
		}
		return 0, fmt.Errorf("reference=%s is not among the groups, which are %s", id.Key(),
			response.Sample(data.Groups))
	}
	largest := 0
	for g, n := range sizes {
		// Ties go by name, so that the order of the rows does not choose the scale.
		if n > sizes[largest] || g > 0 && n == sizes[largest] && data.Groups[g].Key() < data.Groups[largest].Key() {
			largest = g
		}
	}
	return largest, nil
}

// chosenKinds returns the kind that ItemModels gives each item, or none.
func (p *fitPlan) chosenKinds() ([]Kind, error) {
	kinds := make([]Kind, len(p.data.Items))
	if len(p.ItemModels) == 0 {
		return kinds, nil
	}
	index := response.NewIndex(p.data.Items)
	var absent []response.ID
	for _, chosen := range p.ItemModels {
		switch item := index.Find(chosen.Item); {
		case chosen.Kind.model() == nil:
			return nil, fmt.Errorf("item %s: model %q is not one of %v", chosen.Item, chosen.Kind, Kinds)
		case item < 0:
			absent = append(absent, chosen.Item)
		case kinds[item] != "" && kinds[item] != chosen.Kind:
			return nil, fmt.Errorf("item %s has both %s and %s; keep one", chosen.Item, kinds[item], chosen.Kind)
		case p.anchors[item] != nil && p.anchors[item].Kind != chosen.Kind:
			return nil, fmt.Errorf("item %s is %s here and %s in the anchor; leave it out of one",
				chosen.Item, chosen.Kind, p.anchors[item].Kind)
		default:
			kinds[item] = chosen.Kind
		}
	}
	if hint, found := response.LookAlike(absent, p.data.Items); found {
		return nil, fmt.Errorf("an item is not in the responses: %s", hint)
	}
	if len(absent) == len(p.ItemModels) {
		return nil, fmt.Errorf("no item in common: it has %s, and the responses have %s",
			response.Sample(absent), response.Sample(p.data.Items))
	}
	return kinds, nil
}

// adoptScale takes the anchors' norm as the zero and the unit of the fit.
func (p *fitPlan) adoptScale() error {
	if p.Anchor == nil {
		return nil
	}
	var curves []itemmodel.Curve
	for item, anchor := range p.anchors {
		if anchor != nil && p.data.Tallies[item].N > 0 {
			curves = append(curves, anchor.itemCurve())
		}
	}
	if curves == nil {
		return fmt.Errorf("anchor=: nobody answered any of its items, which are %s",
			response.Sample(p.Anchor.catalog.IDs))
	}
	p.origin, p.unit = metric(p.Anchor.Norm, curves)
	return nil
}

// curveOf returns an item's curve on the scale of the fit.
func (p *fitPlan) curveOf(it *Item) itemmodel.Curve {
	c := it.itemCurve()
	c.Substitute(p.origin, p.unit)
	return c
}

func (p *fitPlan) spec(item int, kind Kind, start *Item) parameter.ItemSpec {
	tally := p.data.Tallies[item]
	if anchor := p.anchors[item]; anchor != nil {
		c := p.curveOf(anchor)
		return parameter.ItemSpec{Model: c.Model, Steps: c.Steps, Tally: tally, Given: c.Parameters, Anchor: true}
	}
	spec := parameter.ItemSpec{Steps: max(1, len(tally.Scores)-1), Tally: tally}
	switch {
	case kind != "":
	case p.Models.Binary == "" || spec.Steps > 1 && p.Models.Polytomous != "":
		kind = p.Models.Polytomous
	default:
		kind = p.Models.Binary
	}
	spec.Model = kind.model()
	if !spec.Model.Polytomous {
		spec.Steps = 1
	}
	if start != nil {
		spec.Given = startingValues(spec, p.curveOf(start))
	}
	return spec
}

// startingValues returns the parameters of another model's curve that mean the same in the item's own, or nil.
func startingValues(spec parameter.ItemSpec, start itemmodel.Curve) []float64 {
	own := spec.Model
	other := start.Model
	alike := own.Nominal == other.Nominal && own.SharedSteps == other.SharedSteps &&
		(other.OrderedIntercepts || !own.OrderedIntercepts)
	if start.Steps != spec.Steps || !alike && spec.Steps > 1 {
		return nil
	}
	return start.Parameters[:min(len(start.Parameters), own.Size(spec.Steps))]
}

// checkScores fails on a score for which its item has no category.
func (p *fitPlan) checkScores() error {
	for item, spec := range p.specs {
		if len(spec.Tally.Scores) <= spec.Steps+1 {
			continue
		}
		categories := func(other int) int {
			if p.specs[other].Anchor == spec.Anchor {
				return p.specs[other].Steps + 1
			}
			return response.MaxCategories
		}
		if p.anchors[item] != nil {
			return p.data.CheckRange(categories, "the model", "")
		}
		return p.data.CheckRange(categories, "model "+spec.Model.Name,
			"for partial credit choose model=gpcm, pcm or grm")
	}
	return nil
}

func (p *fitPlan) problem() fitting.Problem {
	problem := fitting.Problem{
		Control:    p.Control,
		Data:       p.data,
		Items:      p.specs,
		FixedSlope: p.Scale * p.unit,
		Prior:      p.Prior,
		Reference:  p.reference,
		Histogram:  p.Histogram,
		Starts:     p.Starts,
		Seed:       p.Seed,
	}
	if p.MCMC != nil {
		problem.Prior = model.Weak
	}
	if p.Anchor != nil {
		problem.Drift = p.driftRule(p.anchorVariances())
		problem.Severities = p.anchoredSeverities()
	}
	return problem
}

func (p *fitPlan) driftRule(variances []float64) fitting.DriftRule {
	earlier := make([]bool, len(p.anchors))
	for item, anchor := range p.anchors {
		earlier[item] = anchor != nil && anchor.Flags.Has(response.Drift)
	}
	return fitting.DriftRule{Threshold: p.Drift, Keep: p.KeepDrifted, Variances: variances, Earlier: earlier}
}

// anchorVariances returns about the mean square error of each anchor's logit, from its stated standard errors.
func (p *fitPlan) anchorVariances() []float64 {
	variances := make([]float64, len(p.anchors))
	for item, anchor := range p.anchors {
		if anchor == nil {
			continue
		}
		scale := model.Number(anchor.Scale)
		level := float64(zeroIfUnknown(scale * anchor.A * anchor.SEB))
		tilt := float64(zeroIfUnknown(scale*anchor.SEA)) * p.unit
		variances[item] = level*level + tilt*tilt
	}
	return variances
}

// anchoredSeverities returns each rater's severity in the anchor, on the scale of the fit, or NaN.
func (p *fitPlan) anchoredSeverities() []float64 {
	index := p.Anchor.raterIndex()
	severities := slices.Repeat([]float64{math.NaN()}, len(p.data.Raters))
	for rater, id := range p.data.Raters {
		if i := index.Find(id); i >= 0 {
			severities[rater] = float64(p.Anchor.Raters[i].Severity) / p.unit
		}
	}
	return severities
}
