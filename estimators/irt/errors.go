package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// covariance returns an element of the estimates' covariance matrix. Its indices
// are those of the fit's vector under a normal population. Fixed parameters
// have 0, and those that the data do not determine NaN.
type covariance func(i, j int) float64

// mostInverted is the number of parameters up to which the whole information
// matrix is inverted. Beyond it that would cost more than the fit.
const mostInverted = 500

// information is the observed information by Louis (1982): the complete-data
// information, which has a block for each item and group, less the missing.
type information struct {
	index    []int         // each parameter's position among the free ones, or −1
	spans    []engine.Span // each item's, then each group's
	complete []engine.Symmetric
	scores   *engine.Scores
}

func (in *information) size() int { return in.spans[len(in.spans)-1].To }

// addBlock numbers the free parameters of a block, which are those from first on.
func (in *information) addBlock(parameters, first int) {
	from := 0
	if in.spans != nil {
		from = in.size()
	}
	for k := range parameters {
		if in.index = append(in.index, from+k-first); k < first {
			in.index[len(in.index)-1] = -1
		}
	}
	in.spans = append(in.spans, engine.Span{From: from, To: from + parameters - first})
}

// firstFreeMoment returns 0 where a group's mean and SD are estimated, 1 for the SD alone, and 2.
func (f *fit) firstFreeMoment(g int) int {
	switch {
	case f.anchored || g != f.reference:
		return 0
	case f.fixedSlope:
		return 1
	}
	return 2
}

func (f *fit) freeParameters() *information {
	in := &information{}
	for item := range f.items {
		in.addBlock(f.items[item].span.Len(), f.items[item].first)
	}
	for g := range f.layout.Data.GroupCount() {
		in.addBlock(2, f.firstFreeMoment(g))
	}
	return in
}

func (f *fit) covariance(x []float64, logP engine.Table) (covariance, error) {
	in, err := f.information(x, logP)
	if err != nil {
		return nil, err
	}
	invert := f.invertWhole
	if in.size() > mostInverted {
		invert = f.invertByBlocks
	}
	free, err := invert(in, x, logP)
	widening := f.widening()
	return func(i, j int) float64 {
		if in.index[i] < 0 || in.index[j] < 0 {
			return 0
		}
		return widening[i] * widening[j] * free(in.index[i], in.index[j])
	}, err
}

// widening returns the factor by which sampling weights raise each parameter's error.
func (f *fit) widening() (factors []float64) {
	data := f.layout.Data
	for item, tally := range data.Tallies {
		factors = append(factors, slices.Repeat([]float64{math.Sqrt(tally.DesignEffect)}, f.items[item].span.Len())...)
	}
	// Of the groups' parameters, only the reference's SD enters an item's error.
	effect := data.DesignEffect(func(person int) bool { return len(data.Answers[person]) > 0 && data.GroupOf(person) == f.reference })
	return append(factors, slices.Repeat([]float64{math.Sqrt(effect)}, 2*data.GroupCount())...)
}

func (f *fit) information(x []float64, logP engine.Table) (*information, error) {
	counts, _, err := f.layout.Expect(f.job, logP)
	if err != nil {
		return nil, err
	}
	in := f.freeParameters()
	in.complete = make([]engine.Symmetric, len(in.spans))
	if in.scores, err = f.layout.NewScores(f.job, len(f.nodes), in.spans[len(f.items):], in.spans[:len(f.items)]); err != nil {
		return nil, err
	}
	for g, group := range f.groups(x) {
		in.complete[len(f.items)+g] = f.groupInformation(in.scores, g, group, floats.Sum(counts.Row(g))+f.groupPriors[g].persons)
	}
	return in, f.eachItem(func(w *climber, item int, u *unknown) {
		if u.free() == 0 {
			return
		}
		c, own := u.curve(x), f.layout.Item(counts, item)
		in.complete[item] = w.curvature(u, c, own)
		w.slopes(u, c, f.layout.Item(f.probabilities, item), own)
		for k := u.first; k < len(c.parameters); k++ {
			if u.atBound(k, c.parameters[k]) {
				in.complete[item].Hold(k - u.first)
				continue
			}
			for score := range c.steps + 1 {
				kernel.Single.Round(in.scores.OfItem(item, score, k-u.first), w.s.Row(k*(c.steps+1)+score))
			}
		}
	})
}

// curvature differences the gradient, since the expected information of a 3PL
// or graded item is not its observed information.
func (w *climber) curvature(u *unknown, c curve, counts engine.Table) engine.Symmetric {
	if c.kind != ThreePL && c.kind != GRM {
		w.evaluate(c)
		w.slopes(u, c, w.p, counts)
		w.inform(u, c, w.p, counts)
		return w.fisher.Block(engine.Span{From: u.first, To: len(c.parameters)})
	}
	const h = leastFloor / 2
	hessian, moved := engine.NewSymmetric(len(c.parameters)), curve{c.kind, c.steps, slices.Clone(c.parameters)}
	for k, value := range c.parameters {
		for _, side := range []float64{-1, 1} {
			moved.parameters[k] = value + side*h
			w.evaluate(moved)
			w.slopes(u, moved, w.p, counts)
			for j := range k + 1 {
				*hessian.At(k, j) -= side * w.gradient[j] / (2 * h)
			}
		}
		moved.parameters[k] = value
	}
	return hessian
}

// groupInformation takes a group's mean and SD as an exponential tilt by z and
// z², which is exact for a normal population and keeps a histogram's shape.
func (f *fit) groupInformation(scores *engine.Scores, g int, group Distribution, n float64) engine.Symmetric {
	mean, sd := group.moments()
	weights, tilts := make([]float64, len(f.nodes)), engine.NewTable(2, len(f.nodes))
	group.weigh(f.nodes, weights)
	for q, theta := range f.nodes {
		z := (theta - mean) / sd
		tilts.Row(0)[q], tilts.Row(1)[q] = z/sd, z*z/sd
	}
	first := f.firstFreeMoment(g)
	block := engine.NewSymmetric(2 - first)
	for i := range block.N {
		tilt := tilts.Row(first + i)
		floats.AddConst(-stat.Mean(tilt, weights), tilt)
		kernel.Single.Round(scores.OfGroup(g, i), tilt)
		for j := range i + 1 {
			*block.At(i, j) = n * floats.Dot(weights, floats.MulTo(make([]float64, len(tilt)), tilt, tilts.Row(first+j)))
		}
	}
	return block
}

// missing adds up the missing information. Guessing makes its series slow and
// leaves little information beside it, and on small data more terms cost nothing.
func (f *fit) missing(in *information, logP engine.Table, sum engine.Outer) error {
	const smallData = 50_000
	negligible := float32(5e-3)
	if f.layout.Data.Cells < smallData {
		negligible = 1e-5
	} else if f.Models.Binary == ThreePL {
		negligible = 3e-4
	}
	return in.scores.Missing(f.job, logP, f.nodes, negligible, sum)
}

func (f *fit) invertWhole(in *information, _ []float64, logP engine.Table) (covariance, error) {
	observed := engine.NewDense(in.size())
	if err := f.missing(in, logP, observed); err != nil {
		return nil, err
	}
	floats.Scale(-1, observed.Values)
	for b, span := range in.spans {
		observed.AddBlock(span, in.complete[b])
	}
	observed.Invert()
	return func(i, j int) float64 { return *observed.At(i, j) }, nil
}
