package multidim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/response"
)

// Findings is the warnings about a fit's dimensions.
type Findings struct {
	// Dimensions has those that hold in every group, and Items those of each item's dimensions.
	Dimensions, Items, Groups []response.Flags
	// placed marks, for each group, the dimensions on which persons link it to the scale.
	placed     [][]bool
	indistinct []bool
	// superfluous says that an exploratory fit has a dimension too many.
	superfluous bool
	fit         *Fit
	// together marks, for each group, the pairs of the core on both of which somebody answered.
	together []*mat.SymDense
}

// Examine looks for dimensions that the design or the estimates do not identify.
func (f *Fit) Examine() *Findings {
	found := &Findings{Dimensions: make([]response.Flags, f.Dimensions()), fit: f, together: f.answeredTogether()}
	items := make([][]int, f.Dimensions())
	for item, dimensions := range f.Measures {
		for _, d := range dimensions {
			if f.Items[item].Tally.N > 0 {
				items[d] = append(items[d], item)
			}
		}
	}
	unmeasured := f.unmeasured(items)
	for d := range items {
		unidentified := f.tooFewItems(d, items[d]) || unmeasured[d] || f.tooManyDimensions(len(items[d]))
		found.Dimensions[d] |= response.NotIdentified.If(unidentified)
		for _, e := range f.Measures[items[d][0]] {
			if f.confounded(d, e, items) {
				found.Dimensions[d] |= response.NotIdentified
				found.Dimensions[e] |= response.NotIdentified
			}
		}
	}
	found.superfluous = f.Exploratory && f.lastAxisUnmeasured(items[0])
	found.followLinks(items)
	found.passToItems(items)
	return found
}

// followLinks finds the items and the groups that no chain of persons links to a dimension's scale. That is set by
// the linked items that hold an anchor of the dimension, or else most of the reference group's answers on it.
func (found *Findings) followLinks(items [][]int) {
	f := found.fit
	links := f.data.Links()
	type setOfGroup struct{ set, group int }
	answers := map[setOfGroup]float64{}
	for person, own := range f.data.Answers {
		if len(own) > 0 {
			answers[setOfGroup{links.Root(own[0].Item()), f.data.GroupOf(person)}] += f.data.Weight(person)
		}
	}
	found.Items = make([]response.Flags, len(f.Items))
	found.Groups = slices.Repeat([]response.Flags{response.NotConnected}, len(f.groupSizes))
	for range f.groupSizes {
		found.placed = append(found.placed, make([]bool, f.Dimensions()))
	}
	for d, own := range items {
		main := map[int]bool{}
		largest := links.Root(own[0])
		for _, item := range own {
			set := links.Root(item)
			if f.Items[item].Anchor {
				main[set] = true
			}
			if answers[setOfGroup{set, f.Reference}] > answers[setOfGroup{largest, f.Reference}] {
				largest = set
			}
		}
		if len(main) == 0 && answers[setOfGroup{largest, f.Reference}] > 0 {
			main[largest] = true
		}
		for _, item := range own {
			found.Items[item] |= response.NotConnected.If(!main[links.Root(item)])
		}
		for g := range found.Groups {
			for set := range main {
				if answers[setOfGroup{set, g}] > 0 {
					found.placed[g][d] = true
					found.Groups[g] = 0
				}
			}
		}
	}
}

// passToItems marks the dimensions that are not distinct in the reference group, and then their items.
func (found *Findings) passToItems(items [][]int) {
	f := found.fit
	found.indistinct = make([]bool, f.Dimensions())
	for d := range f.Order.Core {
		for e := range d {
			if f.Covaries(d, e) && found.Pair(f.Reference, d, e).Has(response.NotDistinct) {
				found.indistinct[d] = true
				found.indistinct[e] = true
			}
		}
	}
	for d, own := range items {
		for _, item := range own {
			found.Items[item] |= found.Dimensions[d] | response.NotDistinct.If(found.indistinct[d])
		}
	}
}

// tooManyDimensions applies Ledermann's (1937) bound to an exploratory fit of so many items: their
// correlations must be at least as many as the free slopes.
func (f *Fit) tooManyDimensions(items int) bool {
	k := f.Dimensions()
	return f.Exploratory && (items-k)*(items-k) < items+k
}

// tooFewItems is true of a pair of items with their own slopes on a dimension that nothing else
// tells of. Their answers give only the product of the two slopes.
func (f *Fit) tooFewItems(d int, items []int) bool {
	correlated := 0
	for e := range f.Order.Core {
		if e != d && f.Covaries(d, e) {
			correlated++
		}
	}
	sharedWeights := f.Proportional && d >= f.Order.Core
	return len(items) < 3 && correlated == 0 && !f.scales[d].hasUnit() && !sharedWeights
}

// confounded reports whether a multiple of the slopes on d could be added to those
// on e without changing the fit. That takes every item of d to measure e, and
// either a correlation to make up for it or the same items to turn among.
func (f *Fit) confounded(d, e int, items [][]int) bool {
	if d == e || f.Exploratory || f.scales[d].anchored && f.scales[e].anchored {
		return false
	}
	within := !slices.ContainsFunc(items[d], func(item int) bool { return !slices.Contains(f.Measures[item], e) })
	return within && (f.Covaries(d, e) || len(items[d]) == len(items[e]))
}

// answeredTogether counts, for each group, the persons who answered on both of two dimensions of the core.
func (f *Fit) answeredTogether() []*mat.SymDense {
	// The core fits in the bits of a word.
	masks := make([]uint64, len(f.Items))
	for item, dimensions := range f.Measures {
		for _, d := range dimensions {
			if d < f.Order.Core {
				masks[item] |= 1 << d
			}
		}
	}
	type design struct {
		group int
		met   uint64
	}
	var designs []design
	persons := map[design]float64{}
	for person, answers := range f.data.Answers {
		own := design{group: f.data.GroupOf(person)}
		for _, cell := range answers {
			own.met |= masks[cell.Item()]
		}
		if _, known := persons[own]; !known {
			designs = append(designs, own)
		}
		persons[own] += f.data.Weight(person)
	}
	together := make([]*mat.SymDense, len(f.groupSizes))
	for g := range together {
		together[g] = mat.NewSymDense(f.Order.Core, nil)
	}
	for _, own := range designs {
		met := mat.NewVecDense(f.Order.Core, nil)
		for d := range f.Order.Core {
			met.SetVec(d, float64(own.met>>d&1))
		}
		together[own.group].SymRankOne(together[own.group], persons[own], met)
	}
	return together
}

// Moments returns the warnings about a group's mean and SD on one dimension.
func (found *Findings) Moments(g, d int) response.Flags {
	f := found.fit
	sd := math.Sqrt(f.Estimate.X[f.CovarianceRow(g, d, d)])
	unanswered := d < f.Order.Core && found.together[g].At(d, d) == 0
	return found.Dimensions[d] |
		response.Boundary.If(sd <= 1.01*covariance.LeastSD || sd >= 0.99*covariance.MostSD) |
		response.Prior.If(f.TestletHasPrior(d)) |
		response.NotDistinct.If(g == f.Reference && found.indistinct[d]) |
		(response.NoResponses | response.NotIdentified).If(unanswered) |
		response.NotConnected.If(!unanswered && d < f.Order.Core && !found.placed[g][d])
}

// Pair returns the warnings about a group's correlation between two dimensions of the core.
func (found *Findings) Pair(g, d, e int) response.Flags {
	const (
		// A correlation within so many standard errors of 1 cannot be told from it.
		standardErrors = 3
		// From here on two scores differ by under a quarter of an SD, however well the correlation is known.
		asGoodAsOne = 0.97
	)
	f := found.fit
	persons := found.together[g].At(d, e)
	if persons == 0 || (found.Dimensions[d] | found.Dimensions[e]).Has(response.NotIdentified) {
		return response.NotIdentified | response.NoResponses.If(persons == 0)
	}
	x := f.Estimate.X
	r := math.Abs(x[f.CovarianceRow(g, d, e)]) / math.Sqrt(x[f.CovarianceRow(g, d, d)]*x[f.CovarianceRow(g, e, e)])
	// The variance of a correlation between scores whose error variances are u and v times their true ones.
	u := found.noise(g, d)
	v := found.noise(g, e)
	variance := ((1-r*r)*(1-r*r+u+v) + u*v + r*r*(u*u+v*v)/2) / persons
	return response.NotDistinct.If(found.superfluous || r >= asGoodAsOne || r+standardErrors*math.Sqrt(variance) >= 1) |
		response.Boundary.If(r >= 1-2*covariance.LeastEigenvalue) |
		response.FewResponses.If(persons < response.FewResponsesBelow)
}

// noise returns the error variance of a dimension's own items over its true variance, among those who answered them.
func (found *Findings) noise(g, d int) float64 {
	f := found.fit
	precision := *f.expected.Groups[g].Precision.At(d, d) / found.together[g].At(d, d)
	return 1 / max(precision*f.Estimate.X[f.CovarianceRow(g, d, d)], leastReliableVariance)
}
