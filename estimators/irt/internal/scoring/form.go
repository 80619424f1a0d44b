package scoring

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/internal/totals"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Form is items with ordered scores, whose total is reported.
type Form []Item

// MostTotal is the highest total of a form. The distribution of totals takes time in proportion to its power 1.5.
const MostTotal = 10_000

// Top returns the highest total.
func (f Form) Top() (top int) {
	for i := range f {
		top += f[i].categories - 1
	}
	return top
}

func (f Form) check() error {
	if f.Top() > MostTotal {
		return fmt.Errorf("the form's %d items have a highest total of %d and the limit is %d; "+
			"list the items of one form with from=", len(f), f.Top(), MostTotal)
	}
	return nil
}

// grid returns nodes that resolve and contain the posterior given any total. Those that suit the patterns which
// point lowest and highest suit them all.
func (f Form) grid(job *work.Job, prior Prior) ([]float64, error) {
	extremes := &response.Data{Answers: make([][]response.Cell, 2), Cells: 2 * len(f)}
	for person, direction := range []float64{-1, 1} {
		for i := range f {
			extremes.Answers[person] = append(extremes.Answers[person],
				response.NewCell(i, f[i].extreme(direction).Score))
		}
	}
	return (&Responses{Data: extremes, Items: f}).CommonGrid(job, []Prior{prior})
}

// The floors under which the probability of a total at a node is taken as zero. The first is the fastest; the second
// reaches totals far below chance on a long form.
var floors = []float64{totals.Negligible, 1e-280}

// aboveFloor is how many times the floor a probability must be for the cut tails not to matter to it.
const aboveFloor = 1e12

// distributions returns the distribution of the total at each node.
func (f Form) distributions(job *work.Job, nodes []float64, floor float64) ([]totals.Distribution, error) {
	// A normal curve falls to the floor at √(−2·ln floor) SDs, and the total's SD is at most about half of √top.
	kept := min(float64(f.Top()), math.Sqrt(-2*math.Log(floor)*float64(f.Top())))
	tables := float64(job.Threads * kernel.Block * (f.Top() + len(f)))
	if err := job.Afford(8*(kept*float64(len(nodes))+tables), "the distribution of the totals"); err != nil {
		return nil, err
	}
	type scratch struct {
		evaluator
		recursion totals.Recursion
		items     []engine.Table
	}
	scratches := work.NewPerWorker(job, func() *scratch {
		s := &scratch{recursion: totals.Recursion{Floor: floor}}
		for i := range f {
			s.items = append(s.items, engine.NewTable(f[i].categories, kernel.Block))
		}
		return s
	})
	atNodes := make([]totals.Distribution, len(nodes))
	return atNodes, job.Ranges(len(nodes), kernel.Block, func(worker, from, to int) {
		job.Report("adding up items", from, len(nodes))
		s := scratches.Get(worker)
		for i := range f {
			copy(s.items[i].Values, s.probabilities(nodes[from:to], &Answer{Item: f[i]}))
		}
		for q := from; q < to; q++ {
			atNodes[q] = s.recursion.Of(s.items, q-from)
			atNodes[q].P = slices.Clone(atNodes[q].P)
		}
	})
}

// likelihoodOf sets dst to the probability of a total at each node.
func likelihoodOf(total int, atNodes []totals.Distribution, dst []float64) {
	for q, d := range atNodes {
		dst[q] = 0
		if k := total - d.Least; 0 <= k && k < len(d.P) {
			dst[q] = d.P[k]
		}
	}
}

// EAPByTotal returns the posterior moments given each total (Thissen, Pommerich, Billeaud & Williams 1995), and each
// total's share of the population. A total whose share is below 1e-268 has no estimate.
func (f Form) EAPByTotal(job *work.Job, prior Prior) (estimates []Estimate, shares []float64, err error) {
	return f.byTotal(job, prior, floors)
}

// Shares returns each total's share of a population.
func (f Form) Shares(job *work.Job, prior Prior) ([]float64, error) {
	_, shares, err := f.byTotal(job, prior, floors[:1])
	return shares, err
}

func (f Form) byTotal(
	job *work.Job, prior Prior, floors []float64,
) (estimates []Estimate, shares []float64, err error) {
	if err := f.check(); err != nil {
		return nil, nil, err
	}
	nodes, err := f.grid(job, prior)
	if err != nil {
		return nil, nil, err
	}
	population := make([]float64, len(nodes))
	joint := make([]float64, len(nodes))
	prior.Shares(nodes, population)
	estimates = slices.Repeat([]Estimate{noEstimate}, f.Top()+1)
	shares = make([]float64, f.Top()+1)
	for _, floor := range floors {
		atNodes, err := f.distributions(job, nodes, floor)
		if err != nil {
			return nil, nil, err
		}
		for total := range estimates {
			likelihoodOf(total, atNodes, joint)
			floats.Mul(joint, population)
			shares[total] = floats.Sum(joint)
			if shares[total] > aboveFloor*floor {
				estimates[total] = weightedMoments(nodes, joint, shares[total])
			}
		}
		if floats.Min(shares) > aboveFloor*floor {
			break
		}
	}
	return estimates, shares, nil
}

// scanNodes returns nodes on which the form's curves can be interpolated. They are at most about two SDs of a
// likelihood apart, and stay close as far out as a total that is one short of the highest.
func (f Form) scanNodes() ([]float64, error) {
	top := float64(f.Top())
	rule := scanRule{step: min(0.2, 2/math.Sqrt(top)), core: modeRule.core + math.Log(top)}
	bends := bendsOf(f, 0)
	if bends == nil {
		return nil, errors.New("every item of the form has a slope of 0, so that its total says nothing of ability")
	}
	nodes := rule.nodes(nil, hull(bends), bends, mostScanNodes(bends))
	if nodes == nil {
		return nil, errTooManyBends
	}
	return nodes, nil
}

// ModeByTotal returns the θ that maximises the probability of each total, or for [WeightedLikelihood] that
// probability times the square root of the form's information. Where the total says all that the answers do, as under
// the Rasch and partial credit models, these are each person's ML and Warm's estimates.
func (f Form) ModeByTotal(job *work.Job, objective Objective) ([]Estimate, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	nodes, err := f.scanNodes()
	if err != nil {
		return nil, err
	}
	n := len(nodes)
	s := &scorer{stop: job.Err}
	for i := range f {
		s.answers = append(s.answers, Answer{Item: f[i]})
	}
	information := s.sumAnswers(make([]float64, warmSections*n), derivativesAt(nodes))[informationSection*n:][:n]
	logInformation := logarithms(information)

	estimates := slices.Repeat([]Estimate{noEstimate}, f.Top()+1)
	likelihood := make([]float64, n)
	for _, floor := range floors {
		atNodes, err := f.distributions(job, nodes, floor)
		if err != nil {
			return nil, err
		}
		resolved := true
		for total := range estimates {
			likelihoodOf(total, atNodes, likelihood)
			resolved = resolved && floats.Max(likelihood) > aboveFloor*aboveFloor*floor
			logs := logarithms(likelihood)
			if objective == WeightedLikelihood {
				floats.AddScaled(logs, 0.5, logInformation)
			}
			estimates[total] = interiorMaximum(nodes, logs)
		}
		if resolved {
			break
		}
	}
	for total := 0; objective == WeightedLikelihood && total < len(estimates); total++ {
		if e := &estimates[total]; !math.IsNaN(e.Theta) {
			e.SE = math.Exp(-valueAt(nodes, logInformation, e.Theta) / 2)
		}
	}
	return estimates, s.err
}

func logarithms(values []float64) []float64 {
	for q, x := range values {
		values[q] = math.Log(x)
	}
	return values
}

// valueAt interpolates values between the nodes.
func valueAt(nodes, values []float64, theta float64) float64 {
	above, _ := slices.BinarySearch(nodes, theta)
	p := interpolate(nodes, values, above-1)
	return p.at(theta)[0]
}

// interiorMaximum returns the highest point of a tabulated log-likelihood and the error from its curvature, or no
// estimate if an end is as high.
func interiorMaximum(nodes, logs []float64) Estimate {
	const rounding = 1e-9
	q := floats.MaxIdx(logs)
	if !(logs[q] > max(logs[0], logs[len(logs)-1])+rounding) {
		return noEstimate
	}
	if logs[q-1] > logs[q+1] {
		q--
	}
	p := interpolate(nodes, logs, q)
	theta := p.root(Span{Low: nodes[max(q-1, 0)], High: nodes[min(q+2, len(nodes)-1)]}, 1)
	curvature := -p.at(theta)[2]
	if !(curvature > 0) {
		return noEstimate
	}
	return Estimate{Theta: theta, SE: 1 / math.Sqrt(curvature)}
}
