package propagation

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// propagate updates all sites at once from one normal, sweep after sweep. It reports whether they settled.
func (s *Solver[T]) propagate(p *prior, accuracy Accuracy) (settled bool) {
	const (
		mostSweeps = 60
		// Sites that answer each other can overshoot in turn. A sweep that leaves
		// more than this share of the mismatch shortens the steps that follow.
		slowFall, shortening, shortestStep = 0.7, 0.7, 0.3
	)
	step := 1.0
	goal := accuracy.Absolute + s.rounding()
	previous := math.Inf(1)
	for sweep := 0; sweep < mostSweeps && s.combine(p); sweep++ {
		s.tilt()
		mismatch := s.update(step)
		if sweep == 0 {
			goal = max(goal, accuracy.Relative*min(mismatch, 1))
		}
		if mismatch <= goal {
			return true
		}
		if sweep > 1 && mismatch > slowFall*previous {
			step = max(shortestStep, shortening*step)
		}
		previous = mismatch
	}
	return false
}

// propagateWithCare starts again from the prior, and shortens each step until it changes the normal by little.
//
// It is for the rare person whose sites throw the normal about: one far out in a tail, or one whose right answers may
// all be guesses. Those have sites of negative precision, which together can outweigh the prior.
func (s *Solver[T]) propagateWithCare(p *prior, accuracy Accuracy) {
	const (
		mostSweeps, mostHalvings = 400, 20
		// A step moves no mean by more than longestMove SDs, and changes no variance by more than mostRatio.
		longestMove, mostRatio = 0.5, 1.5
		// The steps begin at half of the way and slowly shorten, which ends any cycle.
		firstStep, shortening = 0.5, 0.995
	)
	clear(s.sites)
	s.combine(p)
	before := make([]tilt, len(s.tilts))
	tooFar := func() bool {
		for i, t := range s.tilts {
			ratio := t.variance / before[i].variance
			if math.Abs(t.mean-before[i].mean) > longestMove*math.Sqrt(before[i].variance) || max(ratio,
				1/ratio) > mostRatio {
				return true
			}
		}
		return false
	}
	step := firstStep
	for sweep := 0; ; sweep++ {
		s.tilt()
		if s.update(step) <= accuracy.Absolute+s.rounding() || sweep == mostSweeps {
			return
		}
		step *= shortening
		copy(before, s.tilts)
		for halvings := 0; (!s.combine(p) || tooFar()) && halvings <= mostHalvings; halvings++ {
			kept := 0.5
			if halvings == mostHalvings {
				kept = 0 // which takes the whole step back
			}
			for i, t := range before {
				s.sites[i].shift = t.used.shift + kept*(s.sites[i].shift-t.used.shift)
				s.sites[i].precision = t.used.precision + kept*(s.sites[i].precision-t.used.precision)
			}
		}
	}
}

// rounding returns the mismatch that the precision T can cause. A variance is a difference of moments of size 1.
func (s *Solver[T]) rounding() float64 {
	epsilon := 1e-16
	if _, single := any(T(0)).(float32); single {
		epsilon = 6e-8
	}
	// The grid follows the narrowest posterior.
	return epsilon / (s.grid.spacing() * s.grid.spacing())
}

// combine multiplies the prior by the sites, and reports whether that normal and every cavity are proper.
func (s *Solver[T]) combine(p *prior) (proper bool) {
	s.reset(p)
	for i, f := range s.factors {
		used := s.sites[i]
		s.multiply(&s.axes[f.axis], used.shift-used.precision*s.tilts[i].offset, used.precision)
	}
	if !s.solve() {
		return false
	}
	if s.corrected {
		s.correction.addTo(&s.gaussian)
	}
	for i, f := range s.factors {
		t := &s.tilts[i]
		t.used = s.sites[i]
		t.mean, t.variance = s.along(&s.axes[f.axis])
		t.mean += t.offset
		if !(t.variance > 0 && t.variance*t.used.precision < 1) {
			return false
		}
	}
	return true
}

// Points this far below a distribution's best, in logarithms, get no weight.
const exponentFloor = -22

// leastVariance stands in for the variance of a distribution that falls on one node, until the grid is refined.
func (s *Solver[T]) leastVariance() float64 { return s.grid.spacing() * s.grid.spacing() / 8 }

// tilt multiplies each cavity by its factor. Each kernel takes all factors in turn, so that the
// processor can overlap their chains of dependent steps.
func (s *Solver[T]) tilt() {
	points := s.grid.Points
	blocks := points / kernel.Block
	clear(s.weights)
	for i := range s.tilts {
		t := &s.tilts[i]
		precision := 1 / t.variance
		s.terms[2] = uint32(firstFactorRow + i)
		s.coefficients = [3]T{T(t.mean*precision - t.used.shift), T((t.used.precision - precision) / 2), 1}
		weights := s.weights[i*points:][:points]
		s.kernels.Combine(weights, s.curves, points, s.terms[:], s.coefficients[:])
		t.top = float64(s.kernels.Sum(weights, weights, onlyRow))
	}
	for i := range s.tilts {
		t := &s.tilts[i]
		total, live := s.kernels.Exp(s.weights[i*points:][:points], T(t.top), exponentFloor, s.live[i*blocks:])
		t.total = float64(total)
		t.live = live
	}
	leastVariance := s.leastVariance()
	for i := range s.tilts {
		t := &s.tilts[i]
		s.kernels.Dots(s.moments[:], s.curves, points, powerRows, s.weights[i*points:][:points])
		scale := 1 / t.total
		t.reshapedTotal = t.total
		t.tiltedMean = float64(s.moments[linearRow]) * scale
		t.tiltedVariance = float64(s.moments[squareRow])*scale - t.tiltedMean*t.tiltedMean
		if !(t.tiltedVariance > leastVariance) {
			t.tiltedVariance = leastVariance
		}
		if s.corrected {
			s.reshape(i)
		}
	}
}

// liveRange returns the part of a tilted distribution that is not zero, and its nodes.
func (s *Solver[T]) liveRange(i int) (weights []T, nodes []float64) {
	live := s.live[i*s.grid.Points/kernel.Block:][:s.tilts[i].live]
	if len(live) == 0 {
		return nil, nil
	}
	from := live[0]
	to := live[len(live)-1] + kernel.Block
	return s.weights[i*s.grid.Points:][from:to], s.grid.standard[from:to]
}

// update moves each site by a share of the way to where it matches its tilted distribution.
func (s *Solver[T]) update(step float64) (mismatch float64) {
	worst := 0.0
	for i := range s.tilts {
		t := &s.tilts[i]
		tilted := 1 / t.tiltedVariance
		normal := 1 / t.variance
		s.sites[i].precision += step * (tilted - normal)
		s.sites[i].shift += step * (t.tiltedMean*tilted - t.mean*normal)
		moved := t.tiltedMean - t.mean
		widened := (t.tiltedVariance*normal - 1) / 2
		if squared := moved*moved*normal + widened*widened; squared > worst {
			worst = squared
		}
	}
	return math.Sqrt(worst)
}

// noteDemand records what the person's posterior asks of the grid.
func (s *Solver[T]) noteDemand() {
	// The top weight is 1. Cutting a normal off at this height moves its mean by 4e-6 SDs.
	const negligible = 1e-5
	points := s.grid.Points
	for i := range s.tilts {
		if variance := s.tilts[i].variance; variance*s.demand.precision < 1 {
			s.demand.precision = 1 / variance
		}
		if s.weights[i*points] > negligible || s.weights[(i+1)*points-1] > negligible {
			s.demand.cutOff = true
		}
	}
}
