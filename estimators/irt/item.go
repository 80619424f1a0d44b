package irt

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Item is one item's parameters: P(correct) = c + (1 − c)/(1 + exp(−scale·a·(θ − b))).
//
// A polytomous item has Steps, of which B is the mean, and a nominal item has Answers in place of A and B. D follows
// from the others. An item that nobody answered has no parameters.
type Item struct {
	ID      response.ID
	Kind    Kind
	N       *int
	Mean    model.Number
	A       model.Number
	B       model.Number
	C       model.Number
	D       model.Number
	Steps   []model.Number
	SEA     model.Number
	SEB     model.Number
	SEC     model.Number
	SESteps []model.Number
	Scale   float64
	// Flags holds the item's status too: one that is Retired still scores old answers, and is never offered.
	Flags response.Flags
	// Displacement is how much harder an anchor was in the latest fit than its parameters say.
	Displacement model.Number
	Answers      []NominalAnswer
	// Loadings are the slopes in a model with several dimensions. The item then measures the composite w′θ, where
	// w = Loadings/A, and its other parameters are on that composite. With more than one loading, A is their length:
	// Reckase's (1985) multidimensional discrimination.
	Loadings []Loading
}

// NominalAnswer is one raw answer to an item of Bock's (1972) nominal model: P(answer) ∝ exp(scale·A·θ + D).
type NominalAnswer struct {
	Answer response.ID  `json:"answer"`
	A      model.Number `json:"a"`
	D      model.Number `json:"d"`
	SEA    model.Number `json:"se_a"`
	SED    model.Number `json:"se_d"`
}

// Loading is an item's slope on one dimension.
type Loading struct {
	Dimension string
	A, SEA    model.Number
}

// NewItem returns an item of which every figure is still unknown.
func NewItem(id response.ID, kind Kind, scale float64) Item {
	unknown := model.Unknown
	return Item{
		ID: id, Kind: kind, Scale: scale, Mean: unknown, Displacement: unknown,
		A: unknown, B: unknown, C: unknown, D: unknown,
		SEA: unknown, SEB: unknown, SEC: unknown,
	}
}

// HasParameters is false for an item that nobody answered.
func (it *Item) HasParameters() bool { return it.B.Known() || it.Steps != nil || it.Answers != nil }

// Categories returns the number of scores of an item that has parameters.
func (it *Item) Categories() int { return max(2, len(it.Steps)+1, len(it.Answers)) }

// Derive sets the figures that follow from the others: D, a polytomous item's B, and the A of one with Loadings.
func (it *Item) Derive() {
	if it.Loadings != nil {
		it.A, it.SEA = compositeSlope(it.Loadings)
	}
	if len(it.Steps) > 0 {
		it.B = 0
		for _, step := range it.Steps {
			it.B += step / model.Number(len(it.Steps))
		}
	}
	it.D = -model.Number(it.Scale) * it.A * it.B
}

// compositeSlope returns the only loading, or the length of several, which has no standard error of its own.
func compositeSlope(loadings []Loading) (a, se model.Number) {
	if len(loadings) == 1 {
		return loadings[0].A, loadings[0].SEA
	}
	length := 0.0
	for _, loading := range loadings {
		length = math.Hypot(length, float64(loading.A))
	}
	return model.Number(length), model.Unknown
}

// thresholds returns the steps, or the one difficulty.
func (it *Item) thresholds() []model.Number {
	if len(it.Steps) > 0 {
		return it.Steps
	}
	return []model.Number{it.B}
}

// sameCurve reports whether two items give the same probabilities.
func (it *Item) sameCurve(other *Item) bool {
	sameSlope := func(x, y model.Number) bool { return near(x*model.Number(it.Scale), y*model.Number(other.Scale)) }
	sameAnswer := func(x, y NominalAnswer) bool {
		return x.Answer.Key() == y.Answer.Key() && sameSlope(x.A, y.A) && near(x.D, y.D)
	}
	sameLoading := func(x, y Loading) bool { return x.Dimension == y.Dimension && sameSlope(x.A, y.A) }
	return it.itemModel().OrderedIntercepts == other.itemModel().OrderedIntercepts &&
		sameSlope(it.A, other.A) && near(it.B, other.B) && near(zeroIfUnknown(it.C), zeroIfUnknown(other.C)) &&
		slices.EqualFunc(it.Steps, other.Steps, near) &&
		slices.EqualFunc(it.Answers, other.Answers, sameAnswer) &&
		slices.EqualFunc(it.Loadings, other.Loadings, sameLoading)
}

// near reports whether two figures are both unknown, or differ by no more than printing them can cause.
func near(x, y model.Number) bool {
	const rounding = 1e-6
	if !x.Known() || !y.Known() {
		return x.Known() == y.Known()
	}
	return math.Abs(float64(x-y)) <= rounding*max(1, math.Abs(float64(x)))
}

func zeroIfUnknown(x model.Number) model.Number {
	if x.Known() {
		return x
	}
	return 0
}

// largest bounds every parameter, so that sums of log-probabilities stay finite.
const largest = 1e12

func outOfRange(x model.Number) bool { return !(math.Abs(float64(x)) < largest) }

// itemModel is nil for an unknown kind.
func (it *Item) itemModel() *itemmodel.Model { return itemmodel.Find(string(it.Kind)) }

// reported returns the item's figures with slopes on the logit scale.
func (it *Item) reported() itemmodel.Reported {
	slope := it.A
	if it.Loadings != nil {
		slope, _ = compositeSlope(it.Loadings)
	}
	r := itemmodel.Reported{A: it.Scale * float64(slope), B: float64(it.B), C: float64(it.C)}
	for _, step := range it.Steps {
		r.Steps = append(r.Steps, float64(step))
	}
	for _, answer := range it.Answers {
		r.Slopes = append(r.Slopes, it.Scale*float64(answer.A))
		r.Intercepts = append(r.Intercepts, float64(answer.D))
	}
	return r
}

// itemCurve returns the curve of a checked item that has parameters.
func (it *Item) itemCurve() itemmodel.Curve { return it.itemModel().Curve(it.reported()) }

func (it *Item) check() error {
	itemModel := it.itemModel()
	switch {
	case itemModel == nil:
		return fmt.Errorf("model %q is not one of %v", it.Kind, itemmodel.Names())
	case !it.HasParameters() && it.Flags.Has(response.NoResponses):
		return nil
	case it.Categories() > response.MaxCategories:
		return fmt.Errorf("it has %d score categories and the limit is %d", it.Categories(), response.MaxCategories)
	case !(it.Scale > 0 && it.Scale < largest):
		return fmt.Errorf("scale is %v and must be a number above 0, such as 1 or 1.7", model.Number(it.Scale))
	case it.Answers != nil && (!itemModel.Nominal || it.Loadings != nil):
		return errors.New("only a nominal item, on one dimension, has answers")
	}
	reported := it.reported()
	if itemModel.Nominal {
		return cmp.Or(itemModel.Check(reported), it.checkAnswers())
	}
	slope := model.Number(reported.A / it.Scale)
	wrongSteps := itemModel.Polytomous != (len(it.Steps) > 0) // which the item model words better
	if !wrongSteps && (outOfRange(slope) || slices.ContainsFunc(it.thresholds(), outOfRange)) {
		return fmt.Errorf("a is %v and b or steps is %v; give each a number below %g in size, or leave the item out",
			slope, it.thresholds(), largest)
	}
	return itemModel.Check(reported)
}

func (it *Item) checkAnswers() error {
	for k, answer := range it.Answers {
		if outOfRange(answer.A) || outOfRange(answer.D) {
			return fmt.Errorf("answer %s has a = %v and d = %v; give each a number below %g in size",
				answer.Answer, answer.A, answer.D, largest)
		}
		same := func(other NominalAnswer) bool { return other.Answer.Key() == answer.Answer.Key() }
		if slices.ContainsFunc(it.Answers[:k], same) {
			return fmt.Errorf("answer %s appears twice; keep one", answer.Answer)
		}
	}
	return nil
}
