package engine

// EM moves a free proportion by about its concentration times the way that is left (Dempster, Laird & Rubin 1977).
// Among hundreds of classes that are easily confused, those rates are too many for the acceleration to learn.
// Dividing each step by its concentration evens them out, and saves about a sixth of the iterations.

// Mixture is a [Model] that may have a free proportion for each point.
type Mixture interface {
	// StretchesRoots reports whether the last parameters are the roots of such proportions, and want longer steps.
	StretchesRoots() bool
}

// stretcher is a [Step] that knows some of its parameters to move too slowly.
type stretcher interface {
	// stretches returns how many times longer the steps of the last parameters should be.
	stretches() []float64
}

const (
	// The concentration is first measured once the items have left their start. It costs a fifth of an E step, and
	// changes slowly.
	firstMeasured, measuredEvery = 3, 8
	// Classes that are confused move together, so the whole of each one's own step would overshoot.
	stretchShare = 0.5
	mostStretch  = 8
)

// dueConcentration counts an evaluation, and returns where it should put the concentration, or nil.
func (s *emStep) dueConcentration() []float64 {
	s.evaluations++
	mixture, ok := s.Model.(Mixture)
	if !ok || !mixture.StretchesRoots() || s.evaluations%measuredEvery != firstMeasured {
		return nil
	}
	s.concentration = make([]float64, s.Points())
	return s.concentration
}

func (s *emStep) stretches() []float64 {
	factors := make([]float64, len(s.concentration))
	for q, concentration := range s.concentration {
		factors[q] = min(max(stretchShare/concentration, 1), mostStretch)
	}
	return factors
}
