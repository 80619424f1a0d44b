package irt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/multidim"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/response"
)

// dimensionPlan is what the options mean for a fit with several dimensions.
type dimensionPlan struct {
	*fitPlan
	// names are those of the dimensions on which somebody answered, in the order in which they are reported.
	names []string
	spec  multidim.Spec
	// The fit works in z, where θ = origin + unit·z. These are by place in the spec's order.
	origins, units []float64
	// commonSlope marks the places with 1PL items. They are fitted as Rasch items, whose SD is then their slope.
	commonSlope []bool
}

func planDimensions(data *response.Data, options FitOptions) (p *dimensionPlan, err error) {
	if options.Dimensions == nil {
		options.Dimensions = &Dimensions{}
	}
	if options.Anchor != nil && !options.Anchor.Multidimensional() {
		options.Anchor, err = options.Dimensions.spread(options.Anchor)
		if err != nil {
			return nil, fmt.Errorf("anchor=: %w", err)
		}
	}
	p = &dimensionPlan{}
	p.fitPlan, err = planFit(data, options)
	if err != nil {
		return nil, err
	}
	if err := p.checkDimensional(); err != nil {
		return nil, err
	}
	p.spec = multidim.Spec{
		Control: p.Control, Items: slices.Clone(p.specs), Weights: make([][]float64, len(p.specs)),
		FixedSlope: p.Scale, Prior: p.Prior, Reference: p.reference, Starts: p.Starts, Seed: p.Seed,
	}
	if p.Dimensions.Exploratory > 0 && p.Anchor == nil {
		err = p.explore(p.Dimensions.Exploratory)
	} else {
		err = p.confirm()
	}
	if err != nil {
		return nil, fmt.Errorf("dimensions=: %w", err)
	}
	if err := p.chooseScales(); err != nil {
		return nil, err
	}
	return p, p.giveValues()
}

func (p *dimensionPlan) explore(dimensions int) (err error) {
	answered := 0
	for item, spec := range p.specs {
		if spec.Model.Slope != itemmodel.Own {
			return fmt.Errorf("an exploratory fit estimates each item's slopes, and the model %s of item %s has none; "+
				"choose 2pl, 3pl, grm or gpcm, or give a table of the items' dimensions", spec.Model.Name,
				p.data.Items[item])
		}
		if spec.Tally.N > 0 && !spec.Tally.Constant() {
			answered++
		}
	}
	if dimensions >= answered {
		return fmt.Errorf("%d items whose scores vary cannot show %d dimensions; ask for fewer", answered, dimensions)
	}
	for d := range dimensions {
		p.names = append(p.names, fmt.Sprint("F", d+1))
	}
	p.spec.Structure, err = multidim.Exploratory(len(p.specs), dimensions)
	return err
}

func (p *dimensionPlan) confirm() error {
	named, err := p.namedDimensions()
	if err != nil {
		return err
	}
	index, err := p.keepAnswered(named)
	if err != nil {
		return err
	}
	// Whether a dimension is nested in another goes by the whole bank, not only by the items in these responses.
	if p.Anchor != nil {
		inData := response.NewIndex(p.data.Items)
		for i := range p.Anchor.Items {
			if inData.Find(p.Anchor.Items[i].ID) < 0 {
				named = append(named, p.Anchor.Items[i].dimensionNames())
			}
		}
	}
	measures := make([][]int, len(named))
	for item, names := range named {
		for _, name := range names {
			if d, kept := index[name]; kept {
				measures[item] = append(measures[item], d)
			}
		}
	}
	structure, err := multidim.Confirmatory(measures, len(p.names), p.Dimensions.Correlated)
	if err != nil {
		return err
	}
	structure.Measures = structure.Measures[:len(p.specs)]
	for item, own := range structure.Measures {
		if own == nil {
			structure.Measures[item] = []int{0} // for an item that nobody answered, any will do
		}
	}
	structure.Proportional = p.Dimensions.ProportionalTestlets
	p.spec.Structure = structure
	return nil
}

func (it *Item) dimensionNames() (names []string) {
	for _, loading := range it.Loadings {
		names = append(names, loading.Dimension)
	}
	return names
}

// lookUp returns a way to find the names of the dimensions that an item is listed with.
func (d *Dimensions) lookUp() func(item response.ID) []string {
	index := response.NewIndex(d.Items)
	return func(item response.ID) (names []string) {
		if row := index.Find(item); row >= 0 {
			for _, dimension := range d.Measures[row] {
				names = append(names, d.Names[dimension])
			}
		}
		return names
	}
}

// namedDimensions returns the dimensions of each item of the data, from the list or else from the anchor.
func (p *dimensionPlan) namedDimensions() ([][]string, error) {
	if n := p.Dimensions.Exploratory; n > 0 && n != len(p.Anchor.catalog.Dimensions) {
		return nil, fmt.Errorf("it is %d and the anchor has %d dimensions; give that number, or a table of the "+
			"items' dimensions", n, len(p.Anchor.catalog.Dimensions))
	}
	named := make([][]string, len(p.specs))
	listed := p.Dimensions.lookUp()
	var lacking []response.ID
	for item, id := range p.data.Items {
		named[item] = listed(id)
		switch anchor := p.anchors[item]; {
		case anchor != nil:
			own := anchor.dimensionNames()
			if named[item] != nil && !slices.Equal(sorted(own), sorted(named[item])) {
				return nil, fmt.Errorf("item %s measures %q here and %q in the anchor; leave it out of one",
					id, named[item], own)
			}
			named[item] = own
		case p.Dimensions.Exploratory > 0:
			named[item] = p.Anchor.catalog.Dimensions
		case named[item] == nil && p.specs[item].Tally.N > 0:
			lacking = append(lacking, id)
		}
	}
	if lacking == nil {
		return named, nil
	}
	if hint, found := response.LookAlike(lacking, p.Dimensions.Items); found {
		return nil, fmt.Errorf("an item of the responses has no dimension: %s", hint)
	}
	advice := "give every item at least one, or leave it out of the responses"
	if len(lacking) == 1 {
		return nil, fmt.Errorf("item %s has no dimension; %s", lacking[0], advice)
	}
	return nil, fmt.Errorf("%d items have no dimension (%s); %s", len(lacking), response.Sample(lacking), advice)
}

func sorted(names []string) []string { return slices.Sorted(slices.Values(names)) }

// keepAnswered sets the names, the anchor's first, and returns their index. A new dimension needs two items.
func (p *dimensionPlan) keepAnswered(named [][]string) (map[string]int, error) {
	items := map[string][]int{}
	for item, names := range named {
		for _, name := range names {
			if p.specs[item].Tally.N > 0 {
				items[name] = append(items[name], item)
			}
		}
	}
	candidates := p.Dimensions.Names
	if p.Anchor != nil {
		candidates = slices.Concat(p.Anchor.catalog.Dimensions, candidates)
	}
	index := map[string]int{}
	for position, name := range candidates {
		if _, kept := index[name]; kept || items[name] == nil {
			continue
		}
		first := items[name][0]
		inAnchor := position < len(candidates)-len(p.Dimensions.Names)
		anchored := slices.ContainsFunc(items[name], func(item int) bool { return p.anchors[item] != nil })
		switch {
		case name == "":
			return nil, fmt.Errorf("a dimension of item %s has no name", p.data.Items[first])
		case inAnchor && !anchored:
			return nil, fmt.Errorf("nobody answered an anchor of the dimension %q, so item %s cannot be put on its "+
				"scale; add some anchors' answers, or give the new items a dimension of their own", name,
				p.data.Items[first])
		case len(items[name]) == 1 && !anchored:
			return nil, fmt.Errorf("the dimension %q has only one item with answers, %s, and cannot be told from "+
				"that item's own noise; give it more items, or move the item to another dimension",
				name, p.data.Items[first])
		}
		index[name] = len(p.names)
		p.names = append(p.names, name)
	}
	return index, nil
}

// name returns that of the dimension at a place.
func (p *dimensionPlan) name(place int) string { return p.names[p.spec.Order.Dimension[place]] }

// chooseScales gives an anchored dimension the zero and the unit of the anchor's norm, so that bounds and
// tolerances suit any reporting scale. Where slopes are fixed, they set the unit.
func (p *dimensionPlan) chooseScales() error {
	n := len(p.names)
	p.origins = make([]float64, n)
	p.units = slices.Repeat([]float64{1}, n)
	p.commonSlope = make([]bool, n)
	unitSlope := make([]bool, n)
	anchorSlopes := make([][]float64, n)
	for item := range p.spec.Items {
		spec := &p.spec.Items[item]
		for _, place := range p.spec.Measures[item] {
			switch {
			case spec.Tally.N == 0:
			case spec.Anchor:
				anchor := p.anchors[item]
				slope := anchor.slopeOn(p.name(place)) * anchor.Scale / p.Scale
				anchorSlopes[place] = append(anchorSlopes[place], slope)
			case spec.Model.Slope == itemmodel.Shared:
				p.commonSlope[place] = true
			case spec.Model.Slope == itemmodel.Fixed:
				unitSlope[place] = true
			}
		}
		if spec.Model.Slope == itemmodel.Shared {
			spec.Model = itemmodel.Rasch
		}
	}
	var index map[string]int
	if p.Anchor != nil {
		index = p.Anchor.Norm.DimensionIndex()
	}
	for place, slopes := range anchorSlopes {
		if p.commonSlope[place] && unitSlope[place] {
			return fmt.Errorf("the dimension %q has 1pl items, whose slope is estimated, beside items that fix "+
				"theirs at 1; use rasch in place of 1pl", p.name(place))
		}
		if slopes == nil {
			continue
		}
		norm := p.Anchor.Norm.Dimensions[index[p.name(place)]]
		p.origins[place] = float64(norm.Mean)
		switch {
		case p.commonSlope[place]:
			p.units[place] = float64(len(slopes)) / floats.Sum(slopes)
			p.commonSlope[place] = false
		case !unitSlope[place]:
			p.units[place] = float64(norm.SD)
		}
	}
	return nil
}

// slopeOn returns an item's slope on a dimension, which is 0 if it does not measure it.
func (it *Item) slopeOn(dimension string) float64 {
	for _, loading := range it.Loadings {
		if loading.Dimension == dimension {
			return float64(loading.A)
		}
	}
	return 0
}

// giveValues puts the anchors and the starting values on the scale of the fit.
func (p *dimensionPlan) giveValues() error {
	starts, err := locateItems(p.Start, p.data)
	if err != nil {
		return fmt.Errorf("start=: %w", err)
	}
	for item := range p.spec.Items {
		spec := &p.spec.Items[item]
		spec.Given = nil
		if anchor := p.anchors[item]; anchor != nil {
			curve, weights := p.alongAxis(item, anchor)
			spec.Given = curve.Parameters
			p.spec.Weights[item] = weights
		} else if starts[item] != nil {
			curve, weights := p.alongAxis(item, starts[item])
			spec.Given = startingValues(*spec, curve)
			p.spec.Weights[item] = weights
		}
	}
	if p.Anchor != nil {
		p.spec.Population = p.startingPopulation(p.Anchor.Norm)
		p.spec.Drift = fitting.DriftRule{Threshold: p.Drift, Keep: p.KeepDrifted, Variances: p.anchorErrors()}
	} else if p.Start != nil && p.Start.Multidimensional() {
		p.spec.Population = p.startingPopulation(p.Start.Population.Distribution)
	}
	return nil
}

// alongAxis returns a bank's item as a curve along weights of length 1 on the dimensions that it has in this fit.
// An item that has no slope on any of them keeps its curve, with equal weights.
func (p *dimensionPlan) alongAxis(item int, it *Item) (itemmodel.Curve, []float64) {
	places := p.spec.Measures[item]
	weights := make([]float64, len(places))
	centre := 0.0
	for k, place := range places {
		if it.A != 0 {
			share := it.slopeOn(p.name(place)) / float64(it.A)
			weights[k] = share * p.units[place]
			centre += share * p.origins[place]
		}
	}
	curve := it.itemCurve()
	length := floats.Norm(weights, 2)
	if length == 0 {
		return curve, slices.Repeat([]float64{1 / math.Sqrt(float64(len(places)))}, len(places))
	}
	if len(weights) == 1 {
		length = weights[0]
	}
	floats.Scale(1/length, weights)
	curve.Substitute(centre, length)
	return curve, weights
}

// anchorErrors is anchorVariances with the unit of each anchor's first dimension.
func (p *dimensionPlan) anchorErrors() []float64 {
	variances := make([]float64, len(p.anchors))
	one := *p.fitPlan
	for item := range variances {
		one.anchors = p.anchors[item : item+1]
		one.unit = p.units[p.spec.Measures[item][0]]
		variances[item] = one.anchorVariances()[0]
	}
	return variances
}

// startingPopulation returns a distribution on the scale of the fit. A dimension that it lacks is standard normal.
func (p *dimensionPlan) startingPopulation(from Distribution) *propagation.Normal {
	index := from.DimensionIndex()
	kept := map[string]int{}
	var own Distribution
	for d, name := range p.names {
		dimension := Dimension{Name: name, SD: 1}
		if k, found := index[name]; found {
			dimension = from.Dimensions[k]
		}
		place := p.spec.Order.Place[d]
		kept[name] = place
		own.Dimensions = append(own.Dimensions, dimension.rescaled(-p.origins[place]/p.units[place], 1/p.units[place]))
	}
	for _, c := range from.Correlations {
		first, hasFirst := kept[c.Dimension]
		second, hasSecond := kept[c.Other]
		if hasFirst && hasSecond && p.spec.Covaries(first, second) {
			own.Correlations = append(own.Correlations, c)
		}
	}
	return new(own.normal(p.spec.Order))
}

// spread returns a bank of one dimension as one whose items each measure the dimension that they are listed with.
// So scales that were calibrated one by one can be anchors together.
func (d *Dimensions) spread(bank *Model) (*Model, error) {
	if d.Exploratory > 0 {
		return nil,
			errors.New("it has one dimension; give dimensions= a table that says which one each anchor measures")
	}
	margin := Dimension{Mean: zeroIfUnknown(bank.Norm.Mean), SD: 1}
	if bank.Norm.SD.Known() {
		margin.SD = bank.Norm.SD
	}
	spread := Bank{Raters: bank.Raters, Population: Population{Assumed: true}}
	listed := d.lookUp()
	used := map[string]bool{}
	for _, it := range bank.Items {
		names := listed(it.ID)
		switch {
		case !it.HasParameters():
			continue
		case len(names) != 1:
			return nil, fmt.Errorf("item %s has one slope there and %d dimensions in dimensions=; give it one, or "+
				"leave it out of the anchor", it.ID, len(names))
		case !used[names[0]]:
			used[names[0]] = true
			margin.Name = names[0]
			spread.Population.Dimensions = append(spread.Population.Dimensions, margin)
		}
		it.Loadings = []Loading{{Dimension: names[0], A: it.A, SEA: it.SEA}}
		spread.Items = append(spread.Items, it)
	}
	m, err := FromBank(spread)
	if err == nil {
		m.Model = bank.Model
	}
	return m, err
}
