package rule

// Gated reports whether items of this kind have just a guess and a slip.
func (k Kind) Gated() bool { return k == DINA || k == DINO }

// Gate returns 1 for the patterns that a DINA or DINO item lets through, and 0 for the others.
func (k Kind) Gate(attributes, pattern int) int {
	everyAttribute := 1<<attributes - 1
	if k == DINA && pattern == everyAttribute || k == DINO && pattern != 0 {
		return 1
	}
	return 0
}

// gated is DINA (Junker & Sijtsma 2001) or DINO (Templin & Henson 2006): a
// saturated item whose one attribute is passing the gate. Its parameters are guess and 1 − slip.
type gated struct {
	saturated
	kind   Kind
	inputs int // the attributes that the gate looks at
}

func newGated(kind Kind, attributes int, monotone bool) gated {
	return gated{saturated: saturated{attributes: 1, monotone: monotone}, kind: kind, inputs: attributes}
}

func (r gated) Cell(pattern int) int { return r.kind.Gate(r.inputs, pattern) }

func (r gated) Start(x []float64, chance func(pattern int) float64) {
	everyAttribute := 1<<r.inputs - 1
	r.saturated.Start(x, func(cell int) float64 { return chance(cell * everyAttribute) })
}
