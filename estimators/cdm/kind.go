package cdm

import "math"

// Kind is the model of one item.
type Kind string

// The kinds of item.
const (
	GDINA Kind = "gdina" // a free probability for each pattern (de la Torre 2011)
	DINA  Kind = "dina"  // every attribute is needed
	DINO  Kind = "dino"  // any attribute will do
	ACDM  Kind = "acdm"  // main effects on the probability
	LLM   Kind = "llm"   // main effects on its logit
	RRUM  Kind = "rrum"  // main effects on its logarithm
)

// Kinds lists every kind of item.
var Kinds = []Kind{GDINA, DINA, DINO, ACDM, LLM, RRUM}

// Gated reports whether items of this kind have just a guess and a slip.
func (k Kind) Gated() bool { return k == DINA || k == DINO }

// Link is the scale on which the attributes' effects add up.
type Link string

// The links.
const (
	Identity Link = "identity"
	Logit    Link = "logit"
	Log      Link = "log"
)

// Links lists every link, the default first.
var Links = []Link{Identity, Logit, Log}

// Link returns the kind's own link. Only G-DINA takes the chosen one, if any.
func (k Kind) Link(chosen Link) Link {
	switch {
	case k == LLM:
		return Logit
	case k == RRUM:
		return Log
	case k == GDINA && chosen != "":
		return chosen
	}
	return Identity
}

func (l Link) apply(p float64) float64 {
	switch l {
	case Logit:
		return math.Log(p / (1 - p))
	case Log:
		return math.Log(p)
	}
	return p
}

// invert returns the probability, and its derivative with respect to eta.
func (l Link) invert(eta float64) (p, slope float64) {
	switch l {
	case Logit:
		p = 1 / (1 + math.Exp(-eta))
		return p, p * (1 - p)
	case Log:
		p = math.Exp(eta)
		return p, p
	}
	return eta, 1
}
