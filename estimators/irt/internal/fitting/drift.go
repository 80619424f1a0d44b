package fitting

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/response"
)

// DriftRule says when an anchor has drifted, and what follows.
type DriftRule struct {
	// Threshold is the root mean square change in its logit, over those who answered it, that counts as drift.
	Threshold float64
	// Keep leaves a drifted anchor in the setting of the scale.
	Keep bool
	// Variances holds the mean square error of each anchor's logit from its own calibration. It may be nil.
	Variances []float64
	// Earlier marks the items that had drifted at an earlier sitting. It may be nil.
	Earlier []bool
}

func (r DriftRule) driftedEarlier(item int) bool { return r.Earlier != nil && r.Earlier[item] }

// Displacement is how an anchor behaved in these responses.
type Displacement struct {
	// Shift is how much harder it was, on the scale of the fit. It is NaN if too few answered it.
	Shift   float64
	Drifted bool

	released bool
	// change is the difference that the answers ask for in the parameters, and information that on them. Both are
	// zero for parameters that stay fixed.
	change      []float64
	information engine.Symmetric
}

const (
	// falseAlarms is the chance that any of a set of sound anchors is called drifted.
	falseAlarms = 0.05
	// Drifted anchors pull the scale towards them and so hide part of their drift. One is released on trial at this
	// share of the threshold, and fixed again if its own estimate is within the threshold.
	suspicion = 0.7
	// A round releases only those with this share of the worst drift, since the lesser may be its echo.
	echo = 0.5
	// Each round at least halves the worst drift, so that few are needed.
	mostRounds = 8
)

// Anchoring is what the search for drift needs of a fit, in one dimension or several.
type Anchoring struct {
	Items []parameter.ItemSpec
	Table *parameter.Table
	Drift DriftRule
	// Displacements has an element for each item.
	Displacements []Displacement
	// Resume goes on with the fit. Settle makes the items' evidence that of the estimate, and returns it.
	Resume func() error
	Settle func() (x []float64, _ parameter.Cohort, _ error)
}

// NewDisplacements returns those of so many items, of which none has been judged.
func NewDisplacements(items int) []Displacement {
	return slices.Repeat([]Displacement{{Shift: math.NaN()}}, items)
}

// purifier looks for drift among the anchors that enough persons answered.
type purifier struct {
	Anchoring
	judged []int
	// otherAnchors says that the scale can be set without the anchors that had drifted earlier.
	otherAnchors bool
	// x is the estimate at the last measurement.
	x []float64
	// critical caches the critical value of χ²/df.
	critical map[int]float64
}

// purify sets Displacements.
func (f *Fit) purify() error {
	if !f.Population.Anchored {
		return nil
	}
	f.Displacements = NewDisplacements(len(f.Items))
	return Anchoring{
		Items: f.Items, Table: f.Table, Drift: f.Drift, Displacements: f.Displacements,
		Resume: func() error { return f.resume(f.Control) },
		Settle: func() ([]float64, parameter.Cohort, error) {
			err := f.settle()
			return f.Estimate.X, f.Cohort, err
		},
	}.Purify(func(int) bool { return true })
}

// Purify sets the Displacements of the anchors among the items of one scale. Unless the rule keeps them, drifted
// anchors are estimated afresh, so that they take no part in setting it. Of those that had not drifted earlier, more
// than half always stay.
func (a Anchoring) Purify(onScale func(item int) bool) error {
	p := &purifier{Anchoring: a, critical: map[int]float64{}}
	earlier := p.list(onScale)
	if len(earlier) > 0 && p.otherAnchors && !a.Drift.Keep {
		for _, item := range earlier {
			p.setReleased(item, true)
		}
		if err := a.Resume(); err != nil {
			return err
		}
	}
	if err := p.measure(); err != nil {
		return err
	}
	for round := 0; round < mostRounds && !a.Drift.Keep && p.releaseSuspects(); round++ {
		if err := p.refit(); err != nil {
			return err
		}
	}
	if p.readmit() {
		if err := p.refit(); err != nil {
			return err
		}
	}
	for _, item := range p.judged {
		d := &a.Displacements[item]
		d.Drifted = d.released || p.hasDrifted(item)
	}
	return nil
}

// list sets judged and otherAnchors, and returns the answered anchors that had drifted earlier.
func (p *purifier) list(onScale func(item int) bool) (earlier []int) {
	var earlierAnswers, otherAnswers int
	for item := range p.Items {
		spec := &p.Items[item]
		if !spec.Anchor || spec.Tally.N == 0 || !onScale(item) {
			continue
		}
		if spec.Tally.N >= response.FewResponsesBelow {
			p.judged = append(p.judged, item)
		}
		if p.Drift.driftedEarlier(item) {
			earlier = append(earlier, item)
			earlierAnswers += spec.Tally.N
		} else {
			otherAnswers += spec.Tally.N
		}
	}
	p.otherAnchors = otherAnswers >= min(earlierAnswers, response.FewResponsesBelow)
	return earlier
}

// hasDrifted gives the verdict on an anchor. A small sitting shows neither drift nor its absence, so one that had
// drifted earlier counts as sound only if its change is within the threshold by more than chance.
func (p *purifier) hasDrifted(item int) bool {
	const oneSided = 1.645 // at 5%
	if !p.Drift.driftedEarlier(item) {
		return p.drift(item, 0) > p.Drift.Threshold
	}
	square, noise, df := p.squaredChange(item, 0)
	most := math.Sqrt(square) + oneSided*math.Sqrt(noise/float64(df))
	return !(p.otherAnchors && most <= p.Drift.Threshold)
}

func (p *purifier) refit() error {
	if err := p.Resume(); err != nil {
		return err
	}
	return p.measure()
}

// measure sets each anchor's change: its new estimate less the given one, or while it is fixed one Newton step.
func (p *purifier) measure() error {
	x, cohort, err := p.Settle()
	if err != nil {
		return err
	}
	p.x = x
	posteriorVariance := cohort.SD * cohort.SD * (1 - cohort.Reliability)
	for _, item := range p.judged {
		it := &p.Table.Items[item]
		d := &p.Displacements[item]
		shift := p.shiftDirection(item)
		d.information = it.Evidence.Information.Block(engine.Span{To: len(it.Index)})
		// The item's own answers draw the abilities towards it, which hides this share of any change.
		hidden := d.information.Form(shift, shift) / p.Items[item].Tally.Total() * posteriorVariance
		floats.Scale(1-min(hidden, 0.5), d.information.Values)

		c := it.Curve(x, nil)
		if d.released {
			d.change = floats.SubTo(c.Parameters, c.Parameters, p.Items[item].Given)
		} else {
			d.change = newtonStep(c, it.Evidence.Gradient, d.information)
		}
		d.Shift = d.information.Form(shift, d.change) / d.information.Form(shift, shift)
	}
	return nil
}

// movable reports whether a released anchor's k-th parameter is estimated.
func movable(c itemmodel.Curve, k int) bool {
	description := c.Describe(k)
	return description.Sharing == itemmodel.Own && description.Role != itemmodel.Guessing
}

func newtonStep(c itemmodel.Curve, gradient []float64, information engine.Symmetric) []float64 {
	step := slices.Clone(gradient)
	system := information.Block(engine.Span{To: information.N})
	for k := range step {
		if !movable(c, k) {
			system.Hold(k)
			step[k] = 0
		}
	}
	if !system.Solve(step) {
		clear(step)
	}
	return step
}

// shiftDirection returns the change in an anchor's parameters that makes it harder by one unit.
func (p *purifier) shiftDirection(item int) []float64 {
	spec := &p.Items[item]
	harder := itemmodel.Curve{Model: spec.Model, Steps: spec.Steps, Parameters: slices.Clone(spec.Given)}
	harder.Substitute(-1, 1)
	return floats.SubTo(harder.Parameters, harder.Parameters, spec.Given)
}

// squaredChange returns the mean square change in an anchor's logit beyond a common shift, weighted by information,
// and the noise that chance gives it over so many parameters. It sees a change of slope as well as one of difficulty.
func (p *purifier) squaredChange(item int, common float64) (square, noise float64, df int) {
	spec := &p.Items[item]
	d := &p.Displacements[item]
	c := itemmodel.Curve{Model: spec.Model, Steps: spec.Steps, Parameters: spec.Given}
	change := floats.AddScaledTo(make([]float64, len(d.change)), d.change, -common, p.shiftDirection(item))
	logit := make([]float64, len(change))
	for k := range logit {
		if c.Describe(k).Role == itemmodel.Intercept {
			logit[k] = 1
		}
		if movable(c, k) {
			df++
		}
	}
	information := d.information.Form(logit, logit)
	square = d.information.Form(change, change) / information
	noise = float64(df) * spec.Tally.DesignEffect / information
	if p.Drift.Variances != nil {
		noise += p.Drift.Variances[item]
	}
	return square, noise, df
}

// drift returns the root of [purifier.squaredChange], or 0 if chance can explain it.
func (p *purifier) drift(item int, common float64) float64 {
	square, noise, df := p.squaredChange(item, common)
	if p.critical[df] == 0 {
		level := 1 - falseAlarms/float64(len(p.judged))
		p.critical[df] = distuv.ChiSquared{K: float64(df)}.Quantile(level) / float64(df)
	}
	if !(square > p.critical[df]*noise) {
		return 0
	}
	return math.Sqrt(square)
}

// releaseSuspects frees the anchors that stand out most from the median one, and reports whether there were any.
func (p *purifier) releaseSuspects() bool {
	var held []int
	var shifts []float64
	counted := 0
	for _, item := range p.judged {
		d := &p.Displacements[item]
		if d.released && p.Drift.driftedEarlier(item) {
			continue
		}
		counted++
		if !d.released && !math.IsNaN(d.Shift) {
			held = append(held, item)
			shifts = append(shifts, d.Shift)
		}
	}
	room := len(held) - counted/2 - 1
	if room <= 0 {
		return false
	}
	slices.Sort(shifts)
	median := stat.Mean(shifts[(len(shifts)-1)/2:len(shifts)/2+1], nil)
	drifts := make([]float64, len(p.Items))
	for _, item := range held {
		drifts[item] = p.drift(item, median)
	}
	slices.SortStableFunc(held, func(a, b int) int { return cmp.Compare(drifts[b], drifts[a]) })
	least := max(suspicion*p.Drift.Threshold, echo*drifts[held[0]])
	for _, item := range held[:room] {
		if drifts[item] > least {
			p.setReleased(item, true)
		}
	}
	return drifts[held[0]] > least
}

// readmit fixes the released anchors that turn out not to have drifted, and reports whether there were any.
func (p *purifier) readmit() (changed bool) {
	for _, item := range p.judged {
		if p.Displacements[item].released && !p.hasDrifted(item) {
			p.Table.Store(p.x, item, p.Items[item].Given)
			p.setReleased(item, false)
			changed = true
		}
	}
	return changed
}

func (p *purifier) setReleased(item int, released bool) {
	p.Displacements[item].released = released
	p.Table.SetAnchored(item, !released)
}
