package irt

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/multidim"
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
