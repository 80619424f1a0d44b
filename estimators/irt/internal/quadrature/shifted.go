package quadrature

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// shifted is the transfer for raters. A rater of severity s gives the probabilities that the item has at θ − s. So
// items are tabulated once, on the persons' grid with a margin on each side, and a sitting's sum of rows is moved
// by s with a cubic B-spline. That has two continuous derivatives, which give the rater's own.
type shifted[T kernel.Float] struct {
	route  *indirect[T]
	margin int // in nodes
	taps   []taps[T]
	// sums and evidence are those of the blocks that have been committed.
	sums     []float64
	evidence []RaterEvidence
}

// splineTaps is the number of coefficients that a cubic B-spline combines.
const splineTaps = 4

// taps moves a row by one rater's severity.
type taps[T kernel.Float] struct {
	// forward and backward are the offsets of the coefficients in a row, and of the weights in worker.padded.
	forward, backward [splineTaps]uint32
	// value gives the moved row, and first and second its derivatives in the severity.
	value, first, second [splineTaps]T
}

const (
	// The spline's error is about 0.03·(a·spacing)⁴ times the fourth derivative of a log-probability in its logit,
	// which is of order 1. A spacing of this many logits keeps it near 0.0001.
	splineSpacing = 0.25
	// guardNodes at each end of a row are beyond the filter or the taps.
	guardNodes = 3
	// severityRoom, in logits, is how far a severity can move before the grid is laid again.
	severityRoom = 1.0
)

func (*shifted[T]) MostSpacing(slope float64) float64 { return splineSpacing / slope }

func (s *shifted[T]) spacing() float64 { return s.route.Nodes[1] - s.route.Nodes[0] }

// reach is the largest severity that the margin allows.
func (s *shifted[T]) reach() float64 { return float64(s.margin-guardNodes) * s.spacing() }

func (s *shifted[T]) Suits(d Demands) bool { return d.Severity+severityRoom/d.Slope/2 <= s.reach() }

func (s *shifted[T]) itemNodes(d Demands) []float64 {
	grid := s.route.Nodes
	// Half as much again, since each new grid restarts the acceleration.
	needed := (1.5*d.Severity + severityRoom/d.Slope) / s.spacing()
	s.margin = kernel.Pad(2*(int(needed)+1+guardNodes)) / 2
	beyond := float64(s.margin) * s.spacing()
	nodes := make([]float64, len(grid)+2*s.margin)
	s.taps = make([]taps[T], len(s.route.Severities))
	s.sums = make([]float64, s.route.rows()*len(nodes))
	s.evidence = make([]RaterEvidence, len(s.taps))
	return floats.Span(nodes, grid[0]-beyond, grid[len(grid)-1]+beyond)
}

func (*shifted[T]) filter(row []T) { splineFilter(row) }

// splineFilter takes c = f − δ²f/6, with which a cubic B-spline reproduces every cubic (de Boor 1978, chapter 12).
// It is its own transpose, away from the ends.
func splineFilter[T kernel.Float](row []T) {
	before := row[0]
	for j := 1; j+1 < len(row); j++ {
		own := row[j]
		row[j] -= (before - 2*own + row[j+1]) / 6
		before = own
	}
}

func (s *shifted[T]) prepare() {
	h := s.spacing()
	for rater, severity := range s.route.Severities {
		// Only an extrapolation, which the next step mends, can pass the margin.
		severity = min(max(severity, -s.reach()), s.reach())
		shift := severity / h
		if math.IsNaN(shift) { // the kernels check no bounds
			shift = 0
		}
		whole, f := math.Modf(float64(s.margin) - shift)
		g := 1 - f
		value := [splineTaps]float64{g * g * g / 6, 2.0/3 - f*f + f*f*f/2, 2.0/3 - g*g + g*g*g/2, f * f * f / 6}
		first := [splineTaps]float64{-g * g / 2, -2*f + 1.5*f*f, 2*g - 1.5*g*g, f * f / 2}
		second := [splineTaps]float64{g, 3*f - 2, 3*g - 2, f}
		t := &s.taps[rater]
		for k := range splineTaps {
			t.forward[k] = uint32(int(whole) - 1 + k)
			t.backward[k] = uint32(2*s.margin) - t.forward[k]
			// The mean of ℓ over a severity of variance v is ℓ + ½·v·ℓ″.
			t.value[k] = T(value[k] + s.route.SeverityVariances[rater]/2*second[k]/(h*h))
			t.first[k] = T(-first[k] / h)
			t.second[k] = T(second[k] / (h * h))
		}
	}
}

// A table whose rows are one element apart has every shift of a row among its rows.
const shiftByOne = 1

func (s *shifted[T]) spread(one sitting, sums, logPosterior []T) {
	t := &s.taps[one.rater]
	s.route.kernels.Combine(logPosterior, sums, shiftByOne, t.forward[:], t.value[:])
}

func (s *shifted[T]) gather(w *worker[T], one sitting, dst []T) {
	clear(dst)
	s.gatherLive(w, one, dst)
}

// gatherLive sets the blocks of dst that can differ from zero, and returns their range.
func (s *shifted[T]) gatherLive(w *worker[T], one sitting, dst []T) (from, to int) {
	t := &s.taps[one.rater]
	from = (w.from + int(t.forward[0])) / kernel.Block * kernel.Block
	to = kernel.Pad(w.to + int(t.forward[splineTaps-1]))
	clear(dst[from:to])
	s.route.kernels.Combine(dst[from:to], w.padded[from:], shiftByOne, t.backward[:], t.value[:])
	return from, to
}

// derivatives returns Σ weights·ℓ′ and Σ weights·ℓ″ for the log-likelihood ℓ of the person's j-th sitting.
func (s *shifted[T]) derivatives(w *worker[T], j int, one sitting) (first, second float64) {
	t := &s.taps[one.rater]
	sums := w.sums[j*len(w.gathered):]
	dots := w.gathered[:splineTaps]
	s.route.kernels.Dots(dots, sums[w.from:], shiftByOne, t.forward[:], w.weights[w.from:w.to])
	for k, dot := range dots {
		// The coefficients sum to zero, so taking out one dot product only spares digits.
		first += float64(t.first[k] * (dot - dots[1]))
		second += float64(t.second[k] * (dot - dots[1]))
	}
	return first, second
}

func (s *shifted[T]) count(w *worker[T], person int) {
	r := s.route
	if w.counts == nil {
		w.counts = make([]T, len(s.sums))
		w.raters = make([]RaterEvidence, len(s.taps))
		w.blockOffsets = make([]uint32, len(w.gathered)/kernel.Block)
		for block := range w.blockOffsets {
			w.blockOffsets[block] = uint32(block * kernel.Block)
		}
	}
	weight, _, variance := r.moments(w)
	for j, one := range r.of(person) {
		first, second := s.derivatives(w, j, one)
		information := max(0, -second)
		e := &w.raters[one.rater]
		e.Gradient += first
		e.Information += information
		// The score is about linear in θ with the slope I, so the missing information is I²·Var θ.
		follows := min(1, information/weight*variance)
		e.Observed += information * (1 - follows)
		e.Followed += weight * follows * follows

		from, to := s.gatherLive(w, one, w.gathered)
		r.kernels.Scatter(w.counts, r.rowsOf(one), w.gathered, 1, w.blockOffsets[from/kernel.Block:to/kernel.Block])
	}
}

func (s *shifted[T]) commit(w *worker[T]) {
	if w.counts == nil {
		return
	}
	s.route.kernels.Accumulate(s.sums, w.counts)
	for rater, e := range w.raters {
		s.evidence[rater].Gradient += e.Gradient
		s.evidence[rater].Information += e.Information
		s.evidence[rater].Observed += e.Observed
		s.evidence[rater].Followed += e.Followed
	}
	clear(w.counts)
	clear(w.raters)
}

func (s *shifted[T]) finish() error {
	r := s.route
	copy(r.counts.Values, s.sums)
	copy(r.Raters, s.evidence)
	clear(s.sums)
	clear(s.evidence)
	for row := range r.rows() {
		splineFilter(r.counts.Row(row))
	}
	return nil
}
