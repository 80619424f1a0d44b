package cdm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/psyql/psyql/estimators/model"
)

// document is a model's JSON.
type document struct {
	model.Summary
	Bank
}

var jsonOptions = json.JoinOptions(
	json.Deterministic(true),
	json.FormatNilSliceAsNull(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
)

// MarshalJSON writes the model in the present format.
func (m *Model) MarshalJSON() ([]byte, error) {
	return json.Marshal(&document{Summary: m.Summary, Bank: m.Bank}, jsonOptions)
}

// UnmarshalJSON is [Parse] for a model inside other JSON.
func (m *Model) UnmarshalJSON(text []byte) error {
	parsed, err := Parse(text)
	if err == nil {
		*m = *parsed
	}
	return err
}

// Parse reads a model's JSON in any format. Only free parameters are used. A member
// that follows from them is worked out if it is absent, and is an error if it contradicts them.
func Parse(text []byte) (*Model, error) {
	m, err := parse(text)
	if err != nil {
		return nil, model.Damaged(err)
	}
	return m, nil
}

func parse(text []byte) (*Model, error) {
	d := document{Summary: model.UnreadSummary()}
	if err := json.Unmarshal(text, &d, jsonOptions); err != nil {
		return nil, err
	}
	if d.Format == 1 {
		d.upgradeFromFormat1()
	}
	for i := range d.Items {
		if err := d.Items[i].reconcile(); err != nil {
			return nil, fmt.Errorf("item %s: %w", d.Items[i].ID, err)
		}
	}
	m := &Model{Summary: d.Summary, Bank: d.Bank}
	if err := m.prepare(); err != nil {
		return nil, err
	}
	if err := d.Population.checkDerived(&m.Population); err != nil {
		return nil, err
	}
	return m, m.Reconcile(m.impliedSummary())
}

// upgradeFromFormat1 forgets the members that format 1 never checked, so that they are worked out afresh.
// Its populations have no kind, which reads as listed profiles.
func (d *document) upgradeFromFormat1() {
	for i := range d.Items {
		item := &d.Items[i]
		for pattern := range item.Patterns {
			item.Patterns[pattern].Delta = model.Unknown
		}
		if !item.Kind.Gated() {
			item.Guess = model.Unknown
			item.Slip = model.Unknown
		}
	}
	for i := range d.Population.Attributes {
		d.Population.Attributes[i].Prevalence = model.Unknown
	}
}

// reconcile works out an item's derived members, and fails if an edit has left one of them wrong.
func (it *Item) reconcile() error {
	if len(it.Steps) == 0 {
		it.Steps = nil
		return it.reconcileChances()
	}
	for i := range it.Steps {
		step := &it.Steps[i]
		step.ID = it.ID
		if err := step.reconcileChances(); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	stored := it.Attributes
	it.Derive()
	if stored != nil && !slices.Equal(stored, it.Attributes) {
		return fmt.Errorf("attributes is %q, but its steps need %q; remove it when you edit them", stored,
			it.Attributes)
	}
	return nil
}

func (it *Item) reconcileChances() error {
	it.Link = cmp.Or(it.Link, it.Kind.Link(""))
	if it.Patterns == nil && it.Kind.Gated() {
		it.Patterns = newPatterns(len(it.Attributes))
	}
	if it.Steps != nil || len(it.Attributes) > MaxAttributes || len(it.Patterns) != 1<<len(it.Attributes) {
		return nil // the item's own check words these
	}
	if !it.Kind.Gated() && (it.Guess.Known() || it.Slip.Known()) {
		return fmt.Errorf("it has a guess or a slip, but model %s has only p for each pattern; edit those", it.Kind)
	}
	stored := slices.Clone(it.Patterns)
	it.Derive()
	for pattern, p := range stored {
		var err error
		if it.Kind.Gated() {
			err = model.CheckDerived("p", p.P, model.Number(it.Chance(pattern)), "guess or 1 − slip")
		}
		err = cmp.Or(err, model.CheckDerived("delta", p.Delta, it.Patterns[pattern].Delta,
			"the effect by the patterns' p"))
		if err != nil {
			return fmt.Errorf("pattern '%s': %w", p.Pattern, err)
		}
	}
	return nil
}

// checkDerived holds a stored population against the one that its parameters imply.
func (p *Population) checkDerived(derived *Population) error {
	if !derived.Stated() {
		return nil
	}
	if p.Route != "" && p.Route != derived.Route {
		return fmt.Errorf("a population of the kind %s has the route %s", derived.Kind, derived.Route)
	}
	if derived.Kind == ByProfiles {
		if err := p.checkNoAbility(); err != nil {
			return err
		}
	}
	checkPrevalence := func(attribute int, stored, implied model.Number) error {
		if err := model.CheckDerived("prevalence", stored, implied, "the population's share"); err != nil {
			return fmt.Errorf("attribute '%s': %w", derived.Attributes[attribute].Name, err)
		}
		return nil
	}
	err := checkBlocks(p.Blocks, derived.Blocks)
	for i, attribute := range p.Attributes {
		err = cmp.Or(err, checkPrevalence(i, attribute.Prevalence, derived.Attributes[i].Prevalence))
	}
	for g, group := range p.Groups {
		err = cmp.Or(err, checkBlocks(group.Blocks, derived.Groups[g].Blocks))
		for i, stored := range group.Prevalences[:min(len(group.Prevalences), len(p.Attributes))] {
			err = cmp.Or(err, checkPrevalence(i, stored, derived.Groups[g].Prevalences[i]))
		}
	}
	return err
}

// checkNoAbility refuses the parameters of a higher-order population in one of profiles, where they would have no say.
func (p *Population) checkNoAbility() error {
	const advice = "but a population of the kind profiles has only proportions; edit those, " +
		"or fit with classes=higher_order"
	given := func(n *model.Number) bool { return n != nil && n.Known() }
	for _, attribute := range p.Attributes {
		if given(attribute.Slope) || given(attribute.Intercept) {
			return fmt.Errorf("attribute '%s' has a slope or an intercept, %s", attribute.Name, advice)
		}
	}
	for _, group := range p.Groups {
		if given(group.Mean) {
			return fmt.Errorf("group %s has a mean, %s", group.ID, advice)
		}
	}
	return nil
}

func checkBlocks(stored, derived []Block) error {
	same := func(a, b Block) bool {
		return slices.Equal(a.Attributes, b.Attributes) && slices.EqualFunc(a.Proportions, b.Proportions,
			func(p, q float64) bool { return max(p-q, q-p) < 1e-9 })
	}
	if stored == nil || derived == nil || slices.EqualFunc(stored, derived, same) {
		return nil
	}
	return fmt.Errorf("blocks disagrees with the population's parameters; it is worked out from those, " +
		"so remove it when you edit them")
}

// UnmarshalJSONFrom leaves absent figures unknown, where zero would be a wrong number.
func (it *Item) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain Item
	*it = unknownItem
	return json.UnmarshalDecode(decoder, (*plain)(it))
}

// UnmarshalJSONFrom leaves absent figures unknown.
func (p *Pattern) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain Pattern
	*p = unknownPattern
	return json.UnmarshalDecode(decoder, (*plain)(p))
}

// UnmarshalJSONFrom leaves an absent prevalence unknown.
func (a *Attribute) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain Attribute
	*a = Attribute{Prevalence: model.Unknown}
	return json.UnmarshalDecode(decoder, (*plain)(a))
}
