// Package linking finds the straight line between the scales of two calibrations, through the items that they share.
package linking

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/work"
)

// Criterion is what a line is chosen to match.
type Criterion int

// The criteria.
const (
	StockingLord Criterion = iota // the expected totals (Stocking & Lord 1983)
	Haebara                       // each item's probabilities (Haebara 1980)
	MeanSigma                     // the mean and SD of the thresholds (Marco 1977)
)

// Normal is a population's mean and SD.
type Normal struct{ Mean, SD float64 }

// Line takes an ability θ on the own scale to Origin + Unit·θ on the reference's.
type Line struct{ Origin, Unit float64 }

// Estimate is one calibration of an item.
type Estimate struct {
	Curve itemmodel.Curve
	// Answers is the number from which it was estimated, and SE the standard error of its difficulty. Each is 0 if it
	// is not known.
	Answers, SE float64
	// Flat says that the slope cannot be told from 0.
	Flat bool
	// Drifted says that a later sitting found the item to have moved from this calibration.
	Drifted bool
}

// Pair is an item that both calibrations have, with the same number of categories.
type Pair struct{ Own, Reference Estimate }

// Problem is two calibrations to be linked.
type Problem struct {
	Pairs []Pair
	// Own and Reference are the populations, each on its own scale. Curves are matched over the reference's.
	Own, Reference Normal
	Criterion      Criterion
	// FixedUnit says that the slopes were not estimated, so that the scales differ only in their zero.
	FixedUnit bool
	// MostDrift is the distance between an item's curves, in logits, beyond which it has drifted.
	MostDrift float64
	// Purify leaves the items that have drifted out of the line.
	Purify bool
}

// Solution is the line and what it says of each pair.
type Solution struct {
	Line
	// SE is the linking error: how much the line depends on which items happen to be the common ones.
	SE    Line
	Pairs []Verdict
}

// Verdict is about one pair.
type Verdict struct {
	// Drift is the distance between the two curves, in logits.
	Drift   float64
	Drifted bool
	// Flat items have no difficulty to speak of. Used says whether the item helped to set the line.
	Flat, Used bool
}

// Solve finds the line.
func (p *Problem) Solve(job *work.Job) (Solution, error) {
	// Mean–sigma ignores the slopes and follows every outlier, so it would be a poor judge of drift.
	judge := p.Criterion
	if judge == MeanSigma {
		judge = Haebara
	}
	// Purifying and each thread of the jackknife copy the list of pairs, which grows by doubling.
	copies := 2 * float64(2+job.Threads)
	if err := job.Afford(copies*float64(len(p.Pairs))*float64(unsafe.Sizeof(Pair{})), "linking"); err != nil {
		return Solution{}, err
	}
	s := Solution{Pairs: make([]Verdict, len(p.Pairs))}
	for i, flat := range p.flatPairs() {
		s.Pairs[i] = Verdict{Flat: flat, Used: true}
	}
	var err error
	s.Line, err = p.purify(job, judge, s.Pairs)
	if p.Criterion == MeanSigma && job.Err() == nil {
		for i := range s.Pairs {
			s.Pairs[i].Used = s.Pairs[i].Used && !s.Pairs[i].Flat && !p.Pairs[i].Own.Curve.Model.Nominal
		}
		s.Line, err = p.meanSigma(p.used(s.Pairs))
	}
	if err != nil {
		return s, err
	}
	s.SE = p.jackknife(job, p.used(s.Pairs), s.Line)
	return s, job.Err()
}

func (p *Problem) used(verdicts []Verdict) (pairs []Pair) {
	for i, verdict := range verdicts {
		if verdict.Used {
			pairs = append(pairs, p.Pairs[i])
		}
	}
	return pairs
}

// flatPairs marks the items that either calibration calls flat, or whose slope there is far below the usual one.
// The error of b = −d/a grows as 1/a², so that one such item can outweigh all others in the SD of the thresholds.
func (p *Problem) flatPairs() []bool {
	const shareOfMedian = 0.25
	flat := make([]bool, len(p.Pairs))
	for _, side := range []func(Pair) Estimate{
		func(pair Pair) Estimate { return pair.Own },
		func(pair Pair) Estimate { return pair.Reference },
	} {
		slopes := make([]float64, len(p.Pairs))
		for i, pair := range p.Pairs {
			slopes[i] = math.Abs(side(pair).Curve.Slope())
		}
		median := slices.Sorted(slices.Values(slopes))[len(slopes)/2]
		for i, pair := range p.Pairs {
			flat[i] = flat[i] || side(pair).Flat || slopes[i] < shareOfMedian*median
		}
	}
	return flat
}

// jackknife estimates the line's error by leaving out the common items in turn (Monseur & Berezner 2007). It is NaN
// where the items are too few.
func (p *Problem) jackknife(job *work.Job, pairs []Pair, line Line) Line {
	// More items than this are left out in as many sets, each spread over the difficulties.
	const mostSets = 50
	unknown := Line{Origin: math.NaN(), Unit: math.NaN()}
	sets := min(len(pairs), mostSets)
	if sets < 2 {
		return unknown
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int {
		return cmp.Compare(Location(a.Reference.Curve), Location(b.Reference.Curve))
	})
	origins, units := make([]float64, sets), make([]float64, sets)
	err := job.Try(sets, func(_, set int) (err error) {
		var rest []Pair
		for i, pair := range pairs {
			if i%sets != set {
				rest = append(rest, pair)
			}
		}
		var without Line
		if p.Criterion == MeanSigma {
			without, err = p.meanSigma(rest)
		} else {
			without, err = p.matchCurves(job, rest, p.Criterion, line)
		}
		origins[set], units[set] = without.Origin, without.Unit
		return err
	})
	if err != nil {
		return unknown
	}
	// The variance is (n − 1)/n times the sum of squares about the mean.
	factor := math.Sqrt(float64(sets - 1))
	se := Line{Origin: factor * stat.PopStdDev(origins, nil), Unit: factor * stat.PopStdDev(units, nil)}
	if p.FixedUnit {
		se.Unit = math.NaN()
	}
	return se
}
