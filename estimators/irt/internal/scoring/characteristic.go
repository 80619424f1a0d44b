package scoring

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/work"
)

// characteristic is a form's test characteristic curve: the mean and the variance of its total at some nodes.
type characteristic struct {
	nodes, mean, variance []float64
}

func (f Form) characteristic(job *work.Job, nodes []float64) (characteristic, error) {
	n := len(nodes)
	c := characteristic{nodes: nodes, mean: make([]float64, n), variance: make([]float64, n)}
	var e evaluator
	own := make([]float64, n)
	for i := 0; i < len(f) && job.Err() == nil; i++ {
		p := e.probabilities(nodes, &Answer{Item: f[i]})
		clear(own)
		for score := 1; score < f[i].categories; score++ {
			floats.AddScaled(own, float64(score), p[score*n:][:n])
		}
		floats.Add(c.mean, own)
		for score := range f[i].categories {
			for q, mean := range own {
				c.variance[q] += p[score*n+q] * (float64(score) - mean) * (float64(score) - mean)
			}
		}
	}
	return c, job.Err()
}

// invert returns the θ at which the expected total is a given one, and by the delta method its error: the total's SD
// over the curve's slope. If negative slopes make the curve rise through that total twice, it takes the steeper rise.
func (c characteristic) invert(total float64) Estimate {
	// A total this near to a limit of the curve is at that limit.
	const rounding = 1e-9
	best := noEstimate
	if total < floats.Min(c.mean)+rounding || total > floats.Max(c.mean)-rounding {
		return best
	}
	steepest := 0.0
	for q := range len(c.nodes) - 1 {
		if !(c.mean[q] < total && total <= c.mean[q+1]) {
			continue
		}
		p := interpolate(c.nodes, c.mean, q)
		p.differences[0] -= total
		theta := p.root(Span{Low: c.nodes[q], High: c.nodes[q+1]}, 0)
		if slope := p.at(theta)[1]; slope > steepest {
			steepest = slope
			best = Estimate{Theta: theta, SE: math.Sqrt(valueAt(c.nodes, c.variance, theta)) / slope}
		}
	}
	return best
}

// InverseCharacteristic returns, for each total, the θ at which it is the expected one. The highest total has none,
// nor has one that guessing alone would give.
func (f Form) InverseCharacteristic(job *work.Job) ([]Estimate, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	nodes, err := f.scanNodes()
	if err != nil {
		return nil, err
	}
	curve, err := f.characteristic(job, nodes)
	estimates := make([]Estimate, f.Top()+1)
	for total := range estimates {
		estimates[total] = curve.invert(float64(total))
	}
	return estimates, err
}

// EquateTrueScores returns, for each total on a form, the expected total on another at the same θ (Lord 1980). Totals
// beyond the limits of the form's curve lie on straight lines from those limits to the two forms' lowest or highest
// totals (Kolen 1981). Extrapolated marks those, but for the lowest and the highest total themselves.
func EquateTrueScores(job *work.Job, from, to Form) (equated []float64, extrapolated []bool, err error) {
	for _, form := range []Form{from, to} {
		if err := form.check(); err != nil {
			return nil, nil, err
		}
	}
	nodes, err := slices.Concat(from, to).scanNodes()
	if err != nil {
		return nil, nil, err
	}
	own, err := from.characteristic(job, nodes)
	if err != nil {
		return nil, nil, err
	}
	other, err := to.characteristic(job, nodes)
	if err != nil {
		return nil, nil, err
	}
	lowest, highest := floats.MinIdx(own.mean), floats.MaxIdx(own.mean)
	top, otherTop := float64(from.Top()), float64(to.Top())
	equated, extrapolated = make([]float64, from.Top()+1), make([]bool, from.Top()+1)
	equated[from.Top()] = otherTop
	for k := 1; k < from.Top(); k++ {
		total := float64(k)
		theta := own.invert(total).Theta
		extrapolated[k] = math.IsNaN(theta)
		switch {
		case !extrapolated[k]:
			equated[k] = valueAt(nodes, other.mean, theta)
		case total < (own.mean[lowest]+own.mean[highest])/2:
			equated[k] = total * other.mean[lowest] / own.mean[lowest]
		default:
			equated[k] = otherTop - (top-total)*(otherTop-other.mean[highest])/(top-own.mean[highest])
		}
	}
	return equated, extrapolated, nil
}

// EquateObservedScores returns, for each total on a form, the total on another that has the same percentile rank in a
// population. Each total is spread evenly over the half points around it (Kolen & Brennan 2014, chapters 2 and 6).
func EquateObservedScores(job *work.Job, from, to Form, prior Prior) ([]float64, error) {
	_, own, err := from.EAPByTotal(job, prior)
	if err != nil {
		return nil, err
	}
	_, other, err := to.EAPByTotal(job, prior)
	if err != nil {
		return nil, err
	}
	// Ranks near 1 would lose their digits, so the upper half is counted from the top.
	equated := equipercentile(own, other)
	slices.Reverse(own)
	slices.Reverse(other)
	below := 0.0
	for k, fromTop := range equipercentile(own, other) {
		if below+own[k]/2 < 0.5 {
			equated[len(own)-1-k] = float64(len(other)-1) - fromTop
		}
		below += own[k]
	}
	return equated, nil
}

// equipercentile matches the ranks of two distributions of totals, counted from the lowest.
func equipercentile(own, other []float64) []float64 {
	equated := make([]float64, len(own))
	var below, otherBelow float64
	match := 0
	for total, share := range own {
		rank := below + share/2
		for match < len(other)-1 && otherBelow+other[match] < rank {
			otherBelow += other[match]
			match++
		}
		equated[total] = float64(match) - 0.5
		if rank > otherBelow {
			equated[total] += min((rank-otherBelow)/other[match], 1)
		}
		below += share
	}
	return equated
}
