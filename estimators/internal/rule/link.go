package rule

import "math"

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

// Apply returns a probability on the link's scale.
func (l Link) Apply(p float64) float64 {
	switch l {
	case Logit:
		return math.Log(p / (1 - p))
	case Log:
		return math.Log(p)
	}
	return p
}

// Invert returns the probability, and its derivative with respect to eta.
func (l Link) Invert(eta float64) (p, slope float64) {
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
