package cdm

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/fit"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Limits on a model.
const (
	// MaxAttributes is the most whose profiles are listed together, and the most on a DINA or DINO item.
	MaxAttributes = 20
	// MaxLinkedAttributes is the most in a higher-order population.
	MaxLinkedAttributes = 10_000
	// MaxItemAttributes is the most on an item that has a probability for each pattern, or is scored in steps.
	MaxItemAttributes = fit.MostListedAttributes
)

// Item is one item's Q-vector and parameters, or one step's.
type Item struct {
	ID         response.ID  `json:"item"`
	Kind       Kind         `json:"model"`
	Link       Link         `json:"link"`
	Attributes []string     `json:"attributes"`
	N          *int         `json:"n"`
	Mean       model.Number `json:"mean"`
	// A DINA or DINO item has these four.
	Guess   model.Number `json:"guess"`
	Slip    model.Number `json:"slip"`
	SEGuess model.Number `json:"se_guess"`
	SESlip  model.Number `json:"se_slip"`
	// QProb is the posterior probability of a calibrated Q-vector.
	QProb model.Number `json:"q_prob"`
	// Patterns is indexed by the attributes mastered: bit i stands for
	// Attributes[i]. It is empty past [MaxItemAttributes].
	Patterns []Pattern `json:"patterns"`
	// Flags includes those of the patterns and steps.
	Flags response.Flags `json:"flags"`

	// Steps holds the parameters of an item that is scored 0, 1, 2, …, which has
	// none of its own. The score is the number of steps passed before the first
	// that is failed (Ma & de la Torre 2016). Step numbers each of them from 1.
	Steps []Item `json:"steps,omitempty"`
	Step  int    `json:"step,omitzero"`
}

// Pattern is an item's chance of success for one combination of its attributes.
type Pattern struct {
	Pattern string `json:"pattern"`
	// N is the expected number of the item's takers who have this pattern.
	N     model.Number   `json:"n"`
	P     model.Number   `json:"p"`
	SE    model.Number   `json:"se"`
	Delta model.Number   `json:"delta"`
	Flags response.Flags `json:"flags"`
}

var (
	unknownItem = Item{
		Mean: model.Unknown, Guess: model.Unknown, Slip: model.Unknown,
		SEGuess: model.Unknown, SESlip: model.Unknown, QProb: model.Unknown,
	}
	unknownPattern = Pattern{N: model.Unknown, P: model.Unknown, SE: model.Unknown, Delta: model.Unknown}
)

// NewItem returns an item of which every figure is still unknown.
func NewItem(id response.ID, kind Kind, link Link, attributes []string) Item {
	it := unknownItem
	it.ID = id
	it.Kind = kind
	it.Link = kind.Link(link)
	it.Attributes = attributes
	it.Patterns = newPatterns(len(attributes))
	return it
}

func newPatterns(attributes int) []Pattern {
	if attributes > MaxItemAttributes {
		return nil
	}
	patterns := slices.Repeat([]Pattern{unknownPattern}, 1<<attributes)
	for pattern := range patterns {
		patterns[pattern].Pattern = patternText(pattern, attributes)
	}
	return patterns
}

func patternText(pattern, attributes int) string {
	digits := make([]byte, attributes)
	for i := range digits {
		digits[i] = '0' + byte(pattern>>i&1)
	}
	return string(digits)
}

// Chance returns the probability of a right answer, or of passing a step, given a pattern.
func (it *Item) Chance(pattern int) float64 {
	if !it.Kind.Gated() {
		return float64(it.Patterns[pattern].P)
	}
	if it.Kind.Gate(len(it.Attributes), pattern) == 1 {
		return 1 - float64(it.Slip)
	}
	return float64(it.Guess)
}

// Derive fills in what follows from the probabilities: the patterns of a DINA
// or DINO item or else its guess and slip, the deltas, and the flag not_monotone.
func (it *Item) Derive() {
	if it.Steps != nil {
		it.deriveFromSteps()
		return
	}
	if it.Kind.Gated() && !it.Guess.Known() && len(it.Patterns) > 0 {
		none := it.Patterns[0]
		all := it.Patterns[len(it.Patterns)-1]
		it.Guess = none.P
		it.SEGuess = none.SE
		it.Slip = 1 - all.P
		it.SESlip = all.SE
	}
	// A fall of less than the usual tolerance is no fall.
	const slack = 1e-3
	it.Flags = it.Flags&^response.NotMonotone | response.NotMonotone.If(it.Guess > 1-it.Slip+slack)
	for pattern := range it.Patterns {
		p := &it.Patterns[pattern]
		if !p.P.Known() && it.Kind.Gated() {
			p.P = model.Number(it.Chance(pattern))
			p.SE = [2]model.Number{it.SEGuess, it.SESlip}[it.Kind.Gate(len(it.Attributes), pattern)]
		}
		p.Delta = model.Number(it.Link.Apply(float64(p.P)))
		p.Flags = p.Flags&^response.NotMonotone | it.Flags&response.Retired
	}
	// The deltas are the Möbius transform, taken one attribute at a time.
	for bit := 1; bit < len(it.Patterns); bit *= 2 {
		for pattern := bit; pattern < len(it.Patterns); pattern = (pattern + 1) | bit {
			p := &it.Patterns[pattern]
			lower := &it.Patterns[pattern&^bit]
			p.Delta -= lower.Delta
			if math.Abs(float64(p.Delta)) < 1e-12 {
				p.Delta = 0
			}
			p.Flags |= response.NotMonotone.If(p.P < lower.P-slack)
		}
	}
	for _, p := range it.Patterns {
		it.Flags |= p.Flags
	}
}

// withFlags returns a copy of the item that has some more flags, on every pattern and step too.
func (it Item) withFlags(flags response.Flags) Item {
	it.Flags |= flags
	it.Patterns = slices.Clone(it.Patterns)
	for pattern := range it.Patterns {
		it.Patterns[pattern].Flags |= flags
	}
	it.Steps = slices.Clone(it.Steps)
	for i := range it.Steps {
		it.Steps[i] = it.Steps[i].withFlags(flags)
	}
	return it
}

// HasParameters is false for an item that nobody answered.
func (it *Item) HasParameters() bool {
	if it.Steps != nil {
		return it.Steps[0].HasParameters()
	}
	return it.Guess.Known() || len(it.Patterns) > 0 && it.Patterns[0].P.Known()
}

func (it *Item) check() error {
	k := len(it.Attributes)
	switch {
	case !slices.Contains(Kinds, it.Kind) || !slices.Contains(Links, it.Link):
		return fmt.Errorf("model %q with link %q: the models are %v and the links %v", it.Kind, it.Link, Kinds, Links)
	case k == 0:
		return errors.New("it needs no attribute; give it at least one")
	case k > 1 && len(slices.Compact(slices.Sorted(slices.Values(it.Attributes)))) < k:
		return fmt.Errorf("its attributes %q name one twice", it.Attributes)
	case it.Steps != nil:
		return it.checkSteps()
	}
	if err := checkAttributeCount(it.Kind, k); err != nil {
		return err
	}
	if k <= MaxItemAttributes && len(it.Patterns) != 1<<k || k > MaxItemAttributes && len(it.Patterns) > 0 {
		return fmt.Errorf("it has %d attributes and %d patterns", k, len(it.Patterns))
	}
	if !it.HasParameters() && it.Flags.Has(response.NoResponses) {
		return nil
	}
	return it.checkProbabilities()
}

func (it *Item) checkProbabilities() error {
	hasGuess := it.Guess.Known() || it.Kind.Gated() && len(it.Patterns) == 0
	if hasGuess && !(0 <= it.Guess && it.Guess <= 1 && 0 <= it.Slip && it.Slip <= 1) {
		return fmt.Errorf("guess is %v and slip is %v; both must be from 0 to 1", it.Guess, it.Slip)
	}
	for pattern, p := range it.Patterns {
		switch text := patternText(pattern, len(it.Attributes)); {
		case p.Pattern != text || !p.P.Known():
			return fmt.Errorf("it has no p for pattern '%s'; give every pattern one", text)
		case p.P < 0 || p.P > 1:
			return fmt.Errorf("p is %v for pattern '%s' and must be from 0 to 1", p.P, text)
		case !(math.Abs(float64(p.P)-it.Chance(pattern)) < 1e-9):
			return fmt.Errorf("p is %v for pattern '%s', where model %s gives %v; use model gdina",
				p.P, text, it.Kind, it.Chance(pattern))
		}
	}
	return nil
}

func checkAttributeCount(kind Kind, k int) error {
	switch {
	case kind.Gated() && k > MaxAttributes:
		return fmt.Errorf("it needs %d attributes and the limit is %d", k, MaxAttributes)
	case !kind.Gated() && k > MaxItemAttributes:
		return fmt.Errorf("it needs %d attributes and the limit for model %s is %d; give it fewer, or use dina_fit",
			k, kind, MaxItemAttributes)
	}
	return nil
}
