package propagation

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// Accuracy says when a person's sweeps end. Their mismatch is the largest
// difference between a tilted distribution and the normal, in SDs. The sweeps
// end when it is below Absolute, or below Relative times that of the first sweep.
type Accuracy struct {
	Absolute, Relative float64
	// Corrections is the number of further sweeps, which take away the leading error of the approximation.
	Corrections int
	// Mixtures takes a posterior that guessing leaves far from normal as a mixture. The sites then no longer give its
	// moments, so this is not for the E step or [Solver.AxisGradient].
	Mixtures bool
}

// EnoughCorrections is the number of sweeps that leaves about a fiftieth of the correction undone.
const EnoughCorrections = 3

// Converged is the accuracy of results that users see.
var Converged = Accuracy{Absolute: 1e-6, Corrections: EnoughCorrections, Mixtures: true}

// Solver finds one person's posterior at a time, and then describes it. It is for one goroutine.
type Solver[T kernel.Float] struct {
	*Tables[T]
	gaussian
	kernels *kernel.Set[T]
	// demand gathers what the posteriors so far ask of the grid.
	demand Demand

	priorMean []float64
	factors   []factor
	rows      []uint32
	sites     []site
	tilts     []tilt
	// These are the memory of sites that are not kept for the next pass.
	ownSites, correctedSites []site
	// curves has the rows t and t², and then each factor's log-likelihood.
	curves []T
	// weights has a row for each factor's tilted distribution, and live the blocks of it that are not zero.
	weights         []T
	live, spareLive []uint32
	// Arguments of the kernels, which would otherwise be allocated at each call.
	terms        [3]uint32
	coefficients [3]T
	moments      [2]T

	logLikelihood float64
	correction    correction
	corrected     bool // whether the correction is in use
	section       section
}

// tilt is the latest sweep's work on one factor, in the grid's standard units.
type tilt struct {
	// offset is t at the prior mean.
	offset float64
	// The site that went into the normal, and the normal's moments.
	used           site
	mean, variance float64
	// The factor times its cavity is exp(top) times a row of weights, which have the total.
	// The correction changes the weights, and their total to the reshaped one.
	top, total, reshapedTotal  float64
	live                       int
	tiltedMean, tiltedVariance float64
}

// The first rows of a solver's curves.
const (
	linearRow = iota
	squareRow
	firstFactorRow
)

var (
	powerRows = []uint32{linearRow, squareRow}
	onlyRow   = []uint32{0}
)

// NewSolver returns a solver with its own working memory.
func (t *Tables[T]) NewSolver() *Solver[T] {
	population := t.model.Groups[0]
	points := t.grid.Points
	s := &Solver[T]{
		Tables:    t,
		gaussian:  newGaussian(population.Core.N, len(population.Testlets)),
		kernels:   kernel.For[T](),
		curves:    make([]T, firstFactorRow*points),
		spareLive: make([]uint32, points/kernel.Block),
		terms:     [3]uint32{linearRow, squareRow},
	}
	for q, node := range t.grid.standard {
		s.curves[linearRow*points+q] = T(node)
		s.curves[squareRow*points+q] = T(node * node)
	}
	return s
}

// Solve finds a person's posterior. It starts from their sites and leaves the
// new ones there; with nil it starts afresh.
func (s *Solver[T]) Solve(person int, sites *Sites, accuracy Accuracy) {
	s.load(person, sites)
	settled := s.approximate(&s.priors[s.layout.Data.GroupOf(person)], accuracy)
	if accuracy.Mixtures && s.needsMixture(settled) {
		s.solveMixture()
	}
}

// approximate finds the normal posterior of the factors that are loaded, and reports whether its sites settled.
func (s *Solver[T]) approximate(p *prior, accuracy Accuracy) (settled bool) {
	s.corrected = false
	settled = s.propagate(p, accuracy)
	if !settled {
		s.propagateWithCare(p, accuracy)
	}
	s.noteDemand()
	s.logLikelihood = s.plainLogLikelihood()
	if accuracy.Corrections == 0 || len(s.factors) < 2 || !settled {
		return settled
	}
	s.correct()
	s.corrected = true
	s.logLikelihood += s.correction.loglik
	// The plain sites are kept for the next pass. The corrected ones start from them and take
	// a fixed number of sweeps, so that they depend on the model alone and do so smoothly.
	plain := s.sites
	s.correctedSites = append(s.correctedSites[:0], plain...)
	s.sites = s.correctedSites
	for range accuracy.Corrections {
		if !s.combine(p) {
			s.sites = plain
			s.approximate(p, Accuracy{Absolute: accuracy.Absolute})
			return false
		}
		s.tilt()
		s.update(1)
	}
	return true
}

// LogLikelihood returns the person's marginal log-likelihood.
func (s *Solver[T]) LogLikelihood() float64 { return s.logLikelihood }

func (s *Solver[T]) load(person int, sites *Sites) {
	index := person / s.layout.blockSize
	b := &s.layout.blocks[index]
	from, to := b.starts[person-b.from], b.starts[person-b.from+1]
	s.factors = b.factors[from:to]
	s.rows = b.rows
	n := len(s.factors)
	points := s.grid.Points
	if sites != nil {
		s.sites = sites.blocks[index][from:to]
	} else {
		s.ownSites = resized(s.ownSites, n)
		clear(s.ownSites)
		s.sites = s.ownSites
	}
	s.priorMean = s.priors[s.layout.Data.GroupOf(person)].Mean
	if s.model.Means != nil {
		s.priorMean = s.model.Means[person]
	}
	s.tilts = resized(s.tilts, n)
	s.curves = resized(s.curves, (firstFactorRow+n)*points)
	s.weights = resized(s.weights, n*points)
	s.live = resized(s.live, n*points/kernel.Block)
	for i, f := range s.factors {
		s.kernels.Sum(s.curve(i), s.logP, s.rows[f.from:f.to])
		s.tilts[i].offset = s.offset(&s.axes[f.axis])
	}
}

// curve returns a factor's log-likelihood at the nodes.
func (s *Solver[T]) curve(i int) []T {
	return s.curves[(firstFactorRow+i)*s.grid.Points:][:s.grid.Points]
}

// resized returns a slice of length n that begins with the elements of x.
func resized[E any](x []E, n int) []E { return slices.Grow(x, max(0, n-len(x)))[:n] }

// offset returns an axis's value at the prior mean.
func (s *Solver[T]) offset(a *standardAxis) float64 {
	t := -a.centre
	for k, d := range a.core {
		t += a.weights[k] * s.priorMean[d]
	}
	if a.testlet >= 0 {
		t += a.testletWeight * s.priorMean[s.n+a.testlet]
	}
	return t
}

// plainLogLikelihood returns the approximation of the person's marginal
// log-likelihood: the prior's expectation of the sites, each scaled so that it
// has the same integral against its cavity as the true factor.
func (s *Solver[T]) plainLogLikelihood() float64 {
	sum := 0.0
	volume := newLogProduct()
	cell := s.grid.spacing() * s.grid.spacing() / (2 * math.Pi)
	for i := range s.tilts {
		t := &s.tilts[i]
		precision := 1 / t.variance
		sum += t.top - t.mean*t.mean*precision/2 + t.offset*(t.used.shift-t.used.precision*t.offset/2)
		volume.times(t.total * t.total * cell * precision)
	}
	return sum + s.logIntegral(volume)
}
