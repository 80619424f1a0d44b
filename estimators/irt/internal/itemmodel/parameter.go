package itemmodel

// Role is what a parameter does in a curve.
type Role uint8

// The roles, in the order in which they stand in [Curve.Parameters].
const (
	Slope     Role = iota // multiplies θ
	Intercept             // is added to a slope times θ, and so moves with the zero of the scale
	Offset                // is one step's distance from the item's intercept
	Guessing              // is the lower asymptote
)

// Bounds on estimates, which only a fit without a prior reaches.
const (
	// MostSlope is in logits per population SD. No grid would resolve a step function.
	MostSlope = 20.0
	// MostIntercept is far beyond any chance that data could tell from 0 or 1.
	MostIntercept = 60.0
	// LeastGuessing and MostGuessing keep both answers possible at every ability.
	LeastGuessing, MostGuessing = 1e-7, 0.99
	// leastSharedSlope keeps difficulties finite when the items have nothing in common.
	leastSharedSlope = 0.05
	// leastGap between ordered intercepts keeps every category possible.
	leastGap = 1e-4
)

// Parameter describes one of a curve's parameters.
type Parameter struct {
	Role    Role
	Sharing Sharing
	// Slope is the position of the slope that an intercept goes with.
	Slope     int
	Low, High float64
}

// Describe returns the description of the curve's k-th parameter.
func (c Curve) Describe(k int) Parameter {
	slopes := c.Model.Slopes(c.Steps)
	switch {
	case k < slopes && c.Model.Slope == Shared:
		return Parameter{Role: Slope, Sharing: Shared, Low: leastSharedSlope, High: MostSlope}
	case k < slopes:
		return Parameter{Role: Slope, Sharing: c.Model.Slope, Low: -MostSlope, High: MostSlope}
	case k < slopes+c.Model.Intercepts(c.Steps):
		return Parameter{Role: Intercept, Slope: min(k-slopes, slopes-1), Low: -MostIntercept, High: MostIntercept}
	case k < slopes+c.Steps:
		return Parameter{Role: Offset, Sharing: Shared, Low: -MostIntercept, High: MostIntercept}
	}
	return Parameter{Role: Guessing, Low: LeastGuessing, High: MostGuessing}
}

// OwnParameters returns how many parameters are estimated for this item alone.
func (c Curve) OwnParameters() (n int) {
	for k := range c.Parameters {
		if c.Describe(k).Sharing == Own {
			n++
		}
	}
	return n
}

// Order restores the order of the intercepts, where the model needs one.
func (c Curve) Order() {
	if !c.Model.OrderedIntercepts {
		return
	}
	d := c.Intercepts()
	for k := 1; k < len(d); k++ {
		d[k] = min(d[k], d[k-1]-leastGap)
	}
}
