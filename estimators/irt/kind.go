package irt

import (
	"errors"
	"slices"
	"strings"
)

// Kind is the model of one item.
type Kind string

// The kinds of item.
const (
	TwoPL   Kind = "2pl"
	Rasch   Kind = "rasch"
	OnePL   Kind = "1pl"
	ThreePL Kind = "3pl"
	GRM     Kind = "grm"
	PCM     Kind = "pcm"
	GPCM    Kind = "gpcm"
)

// Kinds lists every kind of item, the default first.
var Kinds = []Kind{TwoPL, Rasch, OnePL, ThreePL, GRM, PCM, GPCM}

// Polytomous reports whether items of this kind have steps.
func (k Kind) Polytomous() bool { return k == GRM || k == PCM || k == GPCM }

func (k Kind) unitSlope() bool { return k == Rasch || k == PCM }
func (k Kind) ownSlope() bool  { return !k.unitSlope() && k != OnePL }

// Models chooses the kind for items scored 0/1 and for those with more scores. Either may be empty.
type Models struct{ Binary, Polytomous Kind }

// ParseModels reads a kind, or a pair such as "3pl,gpcm".
func ParseModels(text string) (m Models, err error) {
	for name := range strings.SplitSeq(strings.ToLower(text), ",") {
		kind, slot := Kind(strings.TrimSpace(name)), &m.Binary
		if kind.Polytomous() {
			slot = &m.Polytomous
		}
		if !slices.Contains(Kinds, kind) || *slot != "" {
			return m, errors.New("give one of 2pl, rasch, 1pl, 3pl, grm, pcm and gpcm, or one of the first four and one of the last three, as in 3pl,gpcm")
		}
		*slot = kind
	}
	if m == (Models{OnePL, PCM}) {
		return m, errors.New("pcm fixes every slope at 1, which 1pl would estimate; use rasch,pcm")
	}
	return m, nil
}

func (m Models) String() string {
	return strings.Trim(string(m.Binary)+","+string(m.Polytomous), ",")
}
