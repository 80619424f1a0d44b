package cdm

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Limits on a model.
const (
	MaxAttributes     = 20 // in one block
	MaxItemAttributes = 10 // on an item that has a probability for each pattern
)

// Item is one item's Q-vector and parameters.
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
	Step     int       `json:"step,omitempty"`
	Retired  bool      `json:"retired"`
	// Flags includes those of the patterns.
	Flags response.Flags `json:"flags"`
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

// NewItem returns an item of which every figure is still unknown.
func NewItem(id response.ID, kind Kind, link Link, attributes []string) Item {
	u := model.Unknown
	it := Item{ID: id, Kind: kind, Link: kind.Link(link), Attributes: attributes, Mean: u, Guess: u, Slip: u, SEGuess: u, SESlip: u, QProb: u}
	if len(attributes) <= MaxItemAttributes {
		it.Patterns = make([]Pattern, 1<<len(attributes))
		for pattern := range it.Patterns {
			it.Patterns[pattern] = Pattern{Pattern: patternText(pattern, len(attributes)), N: u, P: u, SE: u, Delta: u}
		}
	}
	return it
}

func patternText(pattern, attributes int) string {
	digits := make([]byte, attributes)
	for i := range digits {
		digits[i] = '0' + byte(pattern>>i&1)
	}
	return string(digits)
}

// UnmarshalJSON leaves absent figures unknown, where zero would be a wrong number.
func (it *Item) UnmarshalJSON(text []byte) error {
	type plain Item
	*it = NewItem(response.ID{}, "", "", nil)
	it.Patterns = nil
	return json.Unmarshal(text, (*plain)(it))
}

// UnmarshalJSON leaves absent figures unknown.
func (p *Pattern) UnmarshalJSON(text []byte) error {
	type plain Pattern
	*p = Pattern{N: model.Unknown, P: model.Unknown, SE: model.Unknown, Delta: model.Unknown}
	return json.Unmarshal(text, (*plain)(p))
}

// Chance returns the probability of a correct answer given a pattern.
func (it *Item) Chance(pattern int) float64 {
	if !it.Kind.Gated() {
		return float64(it.Patterns[pattern].P)
	}
	if gate(it.Kind, len(it.Attributes), pattern) == 1 {
		return 1 - float64(it.Slip)
	}
	return float64(it.Guess)
}

// gate returns 1 for the patterns that a DINA or DINO item lets through, and 0.
func gate(kind Kind, attributes, pattern int) int {
	if kind == DINA && pattern == 1<<attributes-1 || kind == DINO && pattern != 0 {
		return 1
	}
	return 0
}

// Derive fills in what follows from the probabilities: the patterns of a DINA
// or DINO item or else its guess and slip, the deltas, and the flag not_monotone.
func (it *Item) Derive() {
	if it.Kind.Gated() && !it.Guess.Known() && len(it.Patterns) > 0 {
		none, all := it.Patterns[0], it.Patterns[len(it.Patterns)-1]
		it.Guess, it.SEGuess, it.Slip, it.SESlip = none.P, none.SE, 1-all.P, all.SE
	}
	const slack = 1e-3
	it.Flags |= response.NotMonotone.If(it.Guess > 1-it.Slip+slack)
	for pattern := range it.Patterns {
		p := &it.Patterns[pattern]
		if !p.P.Known() && it.Kind.Gated() {
			p.P, p.SE = model.Number(it.Chance(pattern)), [2]model.Number{it.SEGuess, it.SESlip}[gate(it.Kind, len(it.Attributes), pattern)]
		}
		p.Delta = model.Number(it.Link.apply(float64(p.P)))
	}
	// The Möbius transform, one attribute at a time.
	for bit := 1; bit < len(it.Patterns); bit *= 2 {
		for pattern := range it.Patterns {
			if p, lower := &it.Patterns[pattern], it.Patterns[pattern&^bit]; pattern&bit != 0 {
				if p.Delta -= lower.Delta; -1e-12 < p.Delta && p.Delta < 1e-12 {
					p.Delta = 0
				}
				p.Flags |= response.NotMonotone.If(p.P < lower.P-slack)
			}
		}
	}
	for _, p := range it.Patterns {
		it.Flags |= p.Flags
	}
}

// usable reports whether the item has parameters.
func (it *Item) usable() bool {
	return it.Guess.Known() || len(it.Patterns) > 0 && it.Patterns[0].P.Known()
}

func (it *Item) check() error {
	k := len(it.Attributes)
	switch {
	case !slices.Contains(Kinds, it.Kind) || !slices.Contains(Links, it.Link):
		return fmt.Errorf("model %q with link %q: the models are %v and the links %v", it.Kind, it.Link, Kinds, Links)
	case k == 0:
		return errors.New("it needs no attribute; give it at least one")
	case len(slices.Compact(slices.Sorted(slices.Values(it.Attributes)))) < k:
		return fmt.Errorf("its attributes %q name one twice", it.Attributes)
	case k > MaxAttributes || k > MaxItemAttributes && !it.Kind.Gated():
		return tooManyAttributes(it.Kind, k)
	case k <= MaxItemAttributes && len(it.Patterns) != 1<<k || k > MaxItemAttributes && len(it.Patterns) > 0:
		return fmt.Errorf("it has %d attributes and %d patterns", k, len(it.Patterns))
	case !it.usable() && it.Flags.Has(response.NoResponses):
		return nil
	case it.Kind.Gated() && len(it.Patterns) == 0 || it.Guess.Known():
		if !(0 <= it.Guess && it.Guess <= 1 && 0 <= it.Slip && it.Slip <= 1) {
			return fmt.Errorf("guess is %v and slip is %v; both must be from 0 to 1", it.Guess, it.Slip)
		}
	}
	for pattern, p := range it.Patterns {
		switch text := patternText(pattern, k); {
		case p.Pattern != text || !p.P.Known():
			return fmt.Errorf("it has no p for pattern '%s'; give every pattern one", text)
		case p.P < 0 || p.P > 1:
			return fmt.Errorf("p is %v for pattern '%s' and must be from 0 to 1", p.P, text)
		case !(math.Abs(float64(p.P)-it.Chance(pattern)) < 1e-9):
			return fmt.Errorf("p is %v for pattern '%s', where model %s gives %v; use model gdina", p.P, text, it.Kind, it.Chance(pattern))
		}
	}
	return nil
}

func tooManyAttributes(kind Kind, k int) error {
	if kind.Gated() {
		return fmt.Errorf("it needs %d attributes and the limit is %d", k, MaxAttributes)
	}
	return fmt.Errorf("it needs %d attributes and the limit for model %s is %d; give it fewer, or use dina_fit", k, kind, MaxItemAttributes)
}
