package irt

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Item is one item's parameters: P(correct) = c + (1 − c)/(1 + exp(−scale·a·(θ − b))).
// A polytomous item has Steps, of which B is the mean. B is unknown for an item nobody answered.
type Item struct {
	ID      response.ID    `json:"item"`
	Kind    Kind           `json:"model"`
	N       *int           `json:"n"`
	Mean    model.Number   `json:"mean"`
	A       model.Number   `json:"a"`
	B       model.Number   `json:"b"`
	C       model.Number   `json:"c"`
	D       model.Number   `json:"d"`
	Steps   []model.Number `json:"steps"`
	SEA     model.Number   `json:"se_a"`
	SEB     model.Number   `json:"se_b"`
	SEC     model.Number   `json:"se_c"`
	SESteps []model.Number `json:"se_steps"`
	Scale   float64        `json:"scale"`
	Flags   response.Flags `json:"flags"`
}

// NewItem returns an item of which every figure is still unknown.
func NewItem(id response.ID, kind Kind, scale float64) Item {
	u := model.Unknown
	return Item{ID: id, Kind: kind, Mean: u, A: u, B: u, C: u, D: u, SEA: u, SEB: u, SEC: u, Scale: scale}
}

// Derive sets the figures that follow from the others: D, and a polytomous item's B.
func (it *Item) Derive() {
	if len(it.Steps) > 0 {
		it.B = 0
		for _, step := range it.Steps {
			it.B += step / model.Number(len(it.Steps))
		}
	}
	it.D = -model.Number(it.Scale) * it.A * it.B
}

// thresholds returns the steps, or the one difficulty.
func (it *Item) thresholds() []model.Number {
	if it.Kind.Polytomous() {
		return it.Steps
	}
	return []model.Number{it.B}
}

// largest bounds every parameter, so that sums of log-probabilities stay finite.
const largest = 1e12

func (it *Item) check() error {
	outOfRange := func(x model.Number) bool { return !(math.Abs(float64(x)) < largest) }
	switch steps := it.thresholds(); {
	case !slices.Contains(Kinds, it.Kind):
		return fmt.Errorf("model %q is not one of %v", it.Kind, Kinds)
	case !it.B.Known() && it.Steps == nil && it.Flags.Has(response.NoResponses):
		return nil
	case it.Kind.Polytomous() != (len(it.Steps) > 0):
		return fmt.Errorf("model %s does not go with %d steps; only grm, pcm and gpcm have them", it.Kind, len(it.Steps))
	case len(steps) >= response.MaxCategories:
		return fmt.Errorf("it has %d score categories and the limit is %d", len(steps)+1, response.MaxCategories)
	case outOfRange(it.A) || slices.ContainsFunc(steps, outOfRange):
		return fmt.Errorf("a is %v and b or steps is %v; give each a number below %g in size, or leave the item out", it.A, steps, largest)
	case !(it.Scale > 0 && it.Scale < largest):
		return fmt.Errorf("scale is %v and must be a number above 0, such as 1 or 1.7", model.Number(it.Scale))
	case it.Kind == ThreePL && !(0 <= it.C && it.C < 1):
		return fmt.Errorf("c is %v and must be from 0 to below 1", it.C)
	case it.Kind != ThreePL && it.C.Known() && it.C != 0:
		return fmt.Errorf("c is %v, but only model 3pl has one", it.C)
	}
	for k := 1; it.Kind == GRM && k < len(it.Steps); k++ {
		if it.A*(it.Steps[k]-it.Steps[k-1]) <= 0 {
			return fmt.Errorf("the steps %v of a graded item must rise (or fall, if a is negative)", it.Steps)
		}
	}
	return nil
}

// UnmarshalJSON leaves absent figures unknown, where zero would be a wrong number.
func (it *Item) UnmarshalJSON(text []byte) error {
	type plain Item
	*it = NewItem(response.ID{}, "", 0)
	return json.Unmarshal(text, (*plain)(it))
}
