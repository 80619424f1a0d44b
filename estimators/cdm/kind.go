package cdm

import "github.com/psyql/psyql/estimators/internal/rule"

// Kind is the model of one item.
type Kind = rule.Kind

// The kinds of item.
const (
	GDINA = rule.GDINA // a free probability for each pattern (de la Torre 2011)
	DINA  = rule.DINA  // every attribute is needed
	DINO  = rule.DINO  // any attribute will do
	ACDM  = rule.ACDM  // main effects on the probability
	LLM   = rule.LLM   // main effects on its logit
	RRUM  = rule.RRUM  // main effects on its logarithm
)

// Kinds lists every kind of item.
var Kinds = rule.Kinds

// Simplest asks [Fit] for the simplest of the kinds that an item's answers allow.
const Simplest Kind = "auto"

// Link is the scale on which the attributes' effects add up.
type Link = rule.Link

// The links.
const (
	Identity = rule.Identity
	Logit    = rule.Logit
	Log      = rule.Log
)

// Links lists every link, the default first.
var Links = rule.Links
