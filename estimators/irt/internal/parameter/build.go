package parameter

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

const (
	// PriorBelow is the number of answers, or of persons, under which prior=auto gives an item, a rater or a
	// group its prior. From there on a prior would move an estimate by little beside its standard error.
	PriorBelow = 100
	// thinBankItems is the number of such items, if they are most of the bank, that makes it thin.
	thinBankItems = 200
)

// ItemSpec says how an item enters a fit.
type ItemSpec struct {
	Model *itemmodel.Model
	Steps int
	Tally response.Tally
	// Given holds starting values on the scale of the fit, or is nil. An anchor's are fixed.
	Given  []float64
	Anchor bool
}

// needsPrior reports whether the item has few answers or an empty category.
func (s *ItemSpec) needsPrior() bool {
	return s.Tally.N < PriorBelow || len(s.Tally.Scores) <= s.Steps || slices.Contains(s.Tally.Scores, 0)
}

// NewTable returns a table of the items' parameters, and their starting values.
// FixedSlope is the value of the slopes that a model fixes.
func NewTable(job *work.Job, specs []ItemSpec, fixedSlope float64, prior model.Prior) (*Table, []float64) {
	t := &Table{Items: work.MakeDense[Item](len(specs)), Thin: IsThin(specs, prior), job: job}
	t.scorers = work.NewPerWorker(job, func() *scorer { return &scorer{table: t} })
	if prior != model.None {
		t.priors = newItemPriors()
	}
	b := builder{Table: t, specs: specs, fixedSlope: fixedSlope, prior: prior, shared: map[sharedKey]*sharedRows{}}
	b.reserve()
	for item := range specs {
		b.addItem(item)
	}
	b.settleShared()
	return t, b.x
}

// IsThin returns what [Table.Thin] will be.
func IsThin(specs []ItemSpec, prior model.Prior) bool {
	answered := 0
	thin := 0
	for i := range specs {
		if n := specs[i].Tally.N; n > 0 {
			answered++
			if n < PriorBelow {
				thin++
			}
		}
	}
	return prior != model.None && thin >= thinBankItems && 2*thin > answered
}

type builder struct {
	*Table
	specs      []ItemSpec
	fixedSlope float64
	prior      model.Prior

	x       []float64
	indices []int32
	shared  map[sharedKey]*sharedRows
	sets    []*sharedRows // in the order in which they were met
}

// sharedKey names a set of items that share parameters.
type sharedKey struct {
	model *itemmodel.Model
	steps int
}

type sharedRows struct {
	sharedKey
	// rows gives the table's row for each position in the curve that has a shared or a fixed one.
	rows  map[int]int32
	items []int
}

// reserve makes room for all items at once, which matters when they are tens of thousands.
func (b *builder) reserve() {
	size := 0
	squares := 0
	for i := range b.specs {
		n := b.specs[i].Model.Size(b.specs[i].Steps)
		size += n
		squares += n * n
	}
	// A few more rows are for the population.
	const spare = 16
	b.Parameters = work.MakeDense[Parameter](size + spare)[:0]
	b.x = make([]float64, 0, size+spare)
	b.indices = make([]int32, 0, size)
	room := work.MakeDense[float64](size + squares)
	for i := range b.specs {
		room = b.Items[i].Evidence.allocate(b.specs[i].Model.Size(b.specs[i].Steps), room)
	}
}

func (b *builder) addItem(item int) {
	spec := &b.specs[item]
	it := &b.Items[item]
	it.Model = spec.Model
	it.Steps = spec.Steps
	it.Anchor = spec.Anchor
	b.anyNominal = b.anyNominal || spec.Model.Nominal
	it.answered = spec.Tally.N > 0
	it.needsPrior = b.priors != nil && it.answered && (b.prior == model.Weak || b.Thin || spec.needsPrior())
	it.Regularised = it.needsPrior && !spec.Anchor

	// Without a prior, a constant item's maximum is at infinity, so there is nothing to iterate towards.
	unbounded := b.priors == nil && spec.Tally.Constant() && !spec.Anchor
	start := b.start(spec, unbounded)
	first := len(b.indices)
	var set *sharedRows
	for k, value := range start.Parameters {
		description := start.Describe(k)
		p := Parameter{Low: description.Low, High: description.High}
		p.Fixed = spec.Anchor || !it.answered || unbounded
		if description.Sharing != itemmodel.Own && !spec.Anchor && it.answered {
			set = b.sharedSet(spec)
			b.indices = append(b.indices, b.sharedRow(set, k, p, description.Sharing, value))
			continue
		}
		if description.Role == itemmodel.Guessing && b.priors != nil {
			p.Prior = guessingPrior
		}
		b.indices = append(b.indices, int32(b.Add(&b.x, p, p.Clamp(value))))
	}
	it.Index = b.indices[first:]
	if set != nil {
		set.items = append(set.items, item)
	}
}

func (b *builder) start(spec *ItemSpec, unbounded bool) itemmodel.Curve {
	if spec.Anchor {
		return itemmodel.Curve{Model: spec.Model, Steps: spec.Steps, Parameters: spec.Given}
	}
	slope := 1.0
	if spec.Model.Slope == itemmodel.Fixed {
		slope = b.fixedSlope
	}
	c := spec.Model.Start(spec.Steps, spec.Tally.Scores, slope)
	for k, value := range spec.Given {
		if c.Describe(k).Sharing != itemmodel.Fixed {
			c.Parameters[k] = value
		}
	}
	guessing := &c.Parameters[len(c.Parameters)-1]
	switch {
	case unbounded:
		only := slices.IndexFunc(spec.Tally.Scores, func(n float64) bool { return n > 0 })
		for k := range c.Intercepts() {
			// The steps up to the only score are certain, and the rest impossible.
			c.Intercepts()[k] = math.Copysign(itemmodel.MostIntercept/2, float64(only-k)-0.5) - float64(k)
		}
		if spec.Model.Guessing {
			*guessing = 0
		}
	case spec.Model.Guessing && b.priors != nil:
		// The prior has no density at 0.
		const leastStart = 0.01
		*guessing = max(*guessing, leastStart)
	}
	c.Order()
	return c
}

func (b *builder) sharedSet(spec *ItemSpec) *sharedRows {
	key := sharedKey{spec.Model, spec.Steps}
	if b.shared[key] == nil {
		b.shared[key] = &sharedRows{sharedKey: key, rows: map[int]int32{}}
		b.sets = append(b.sets, b.shared[key])
	}
	return b.shared[key]
}

func (b *builder) sharedRow(set *sharedRows, k int, p Parameter, sharing itemmodel.Sharing, value float64) int32 {
	if _, exists := set.rows[k]; !exists {
		p.Shared = true
		p.Fixed = sharing == itemmodel.Fixed
		set.rows[k] = int32(b.Add(&b.x, p, p.Clamp(value)))
	}
	return set.rows[k]
}

// settleShared fixes the shared parameters that anchors also have, and gives the rest their priors.
func (b *builder) settleShared() {
	for _, set := range b.sets {
		free := false
		for k, row := range set.rows {
			p := &b.Parameters[row]
			if p.Fixed {
				continue
			}
			if value, anchored := b.anchorsMean(set.sharedKey, k); anchored {
				b.x[row] = value
				p.Fixed = true
				continue
			}
			free = true
			if k > 0 && b.priors != nil && b.sharedNeedsPrior(set) {
				// Each item carries its share of the prior.
				p.Prior = Prior{Precision: 1 / (vagueInterceptVariance * float64(len(set.items)))}
			}
		}
		if free {
			b.sharers = append(b.sharers, set.items)
		}
	}
}

// anchorsMean returns the mean of the k-th parameter over the anchors of the same model, or for a slope over all.
func (b *builder) anchorsMean(key sharedKey, k int) (mean float64, found bool) {
	sum := 0.0
	n := 0.0
	for i := range b.specs {
		spec := &b.specs[i]
		if spec.Anchor && (k == 0 && !spec.Model.Nominal || key == sharedKey{spec.Model, spec.Steps}) {
			sum += spec.Given[k]
			n++
		}
	}
	return sum / n, n > 0
}

// sharedNeedsPrior applies the rule for one item to the answers of all that share the parameters.
func (b *builder) sharedNeedsPrior(set *sharedRows) bool {
	pooled := ItemSpec{Steps: set.steps, Tally: response.Tally{Scores: make([]float64, set.steps+1)}}
	for _, item := range set.items {
		pooled.Tally.N += b.specs[item].Tally.N
		for score, n := range b.specs[item].Tally.Scores {
			pooled.Tally.Scores[score] += n
		}
	}
	return b.prior == model.Weak || pooled.needsPrior()
}

// SetAnchored fixes an anchor's own parameters, or frees them. A guessing parameter stays fixed: one cohort says
// too little about it.
func (t *Table) SetAnchored(item int, fixed bool) {
	it := &t.Items[item]
	it.Regularised = it.needsPrior && !fixed
	if it.runaway {
		it.runaway = false
		t.priors.enrolled = false
	}
	it.Spread = itemmodel.Spread{}
	shape := it.Model.NewCurve(it.Steps)
	for k, i := range it.Index {
		t.Parameters[i].Prior = Prior{}
		if description := shape.Describe(k); description.Sharing == itemmodel.Own {
			t.Parameters[i].Fixed = fixed || description.Role == itemmodel.Guessing
		}
	}
}
