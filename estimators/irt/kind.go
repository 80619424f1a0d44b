package irt

import (
	"fmt"
	"strings"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// Kind is the name of an item's model.
type Kind string

// Some kinds of item. [Kinds] lists them all.
const (
	TwoPL   Kind = "2pl"
	Rasch   Kind = "rasch"
	OnePL   Kind = "1pl"
	ThreePL Kind = "3pl"
	GRM     Kind = "grm"
	PCM     Kind = "pcm"
	GPCM    Kind = "gpcm"
	RSM     Kind = "rsm"
)

// Kinds lists every kind of item, the default first.
var Kinds = func() (kinds []Kind) {
	for _, name := range itemmodel.Names() {
		kinds = append(kinds, Kind(name))
	}
	return kinds
}()

// model is nil for an unknown kind.
func (k Kind) model() *itemmodel.Model { return itemmodel.Find(string(k)) }

// Polytomous reports whether items of this kind can have more than two categories.
func (k Kind) Polytomous() bool { return k.model() != nil && k.model().Polytomous }

// Nominal reports whether the categories are raw answers, which have no order.
func (k Kind) Nominal() bool { return k.model() != nil && k.model().Nominal }

// ParseKind reads the name of one kind, in any case.
func ParseKind(text string) (Kind, error) {
	kind := Kind(strings.ToLower(strings.TrimSpace(text)))
	if kind.model() == nil {
		return "", fmt.Errorf("%q is not one of %s", text, strings.Join(itemmodel.Names(), ", "))
	}
	return kind, nil
}

// Models chooses the kind for items scored 0/1 and for those with more scores. Either may be empty.
type Models struct{ Binary, Polytomous Kind }

// ParseModels reads a kind, or a pair such as "3pl,gpcm".
func ParseModels(text string) (Models, error) {
	m, valid := splitModels(text)
	if !valid || m.Binary != "" && m.Polytomous.Nominal() {
		return Models{}, fmt.Errorf("give one of %s; or one for right and wrong and one for ordered scores, "+
			"as in 3pl,gpcm; for any other mixture use models=", strings.Join(itemmodel.Names(), ", "))
	}
	return m, nil
}

func splitModels(text string) (m Models, valid bool) {
	for name := range strings.SplitSeq(text, ",") {
		kind, err := ParseKind(name)
		slot := &m.Binary
		if kind.Polytomous() {
			slot = &m.Polytomous
		}
		if err != nil || *slot != "" {
			return Models{}, false
		}
		*slot = kind
	}
	return m, true
}

// String writes what [ParseModels] reads.
func (m Models) String() string {
	return strings.Trim(string(m.Binary)+","+string(m.Polytomous), ",")
}
