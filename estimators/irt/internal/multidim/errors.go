package multidim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// The routes to the information matrix.
const (
	// mostObservedWork limits the parameters times the persons' factors. Up to it the observed information, which
	// takes an E step for each parameter, costs a second or so. Beyond it the expected information is used.
	mostObservedWork = 3e6
	// mostInverted is the number of parameters up to which the whole matrix is inverted. Beyond it each item and
	// each group is taken as if the others were known.
	mostInverted = 2500
)

// Errors is the covariance of the estimates.
type Errors struct {
	// Approximate says that the errors leave out what the items and the populations pass on to each other.
	Approximate bool

	x []float64
	*unknowns
	covariance func(p, q int) float64
	// widening is the factor by which sampling weights raise the error of each row of the table.
	widening []float64
}

// unknowns numbers the parameters that have errors, in blocks that belong together.
type unknowns struct {
	// index is each row's number, or −1; rows is the inverse.
	index, rows []int
	blocks      []engine.Span
}

func (f *Fit) unknowns(x []float64) *unknowns {
	u := &unknowns{index: slices.Repeat([]int{-1}, len(x))}
	add := func(row int) {
		if p := &f.Table.Parameters[row]; u.index[row] < 0 && !p.Fixed && !p.AtBound(x[row]) {
			u.index[row] = len(u.rows)
			u.rows = append(u.rows, row)
		}
	}
	from := 0
	endBlock := func() {
		if len(u.rows) > from {
			u.blocks = append(u.blocks, engine.Span{From: from, To: len(u.rows)})
			from = len(u.rows)
		}
	}
	for _, a := range f.axes {
		// The slope stands for the weights' length, so the largest weight is held.
		weights := a.weights.Of(x)
		held := floats.MaxIdx(floats.MulTo(make([]float64, len(weights)), weights, weights))
		for k := range weights {
			if k != held {
				add(a.weights.From + k)
			}
		}
		for _, item := range a.items {
			if len(a.items) > 1 {
				endBlock()
			}
			for _, row := range f.Table.Items[item].Index {
				if !f.Table.Parameters[row].Shared {
					add(int(row))
				}
			}
		}
		endBlock()
	}
	for g := range f.groupSizes {
		for row := f.groupRows(g).From; row < f.groupRows(g).To; row++ {
			add(row)
		}
		endBlock()
	}
	// What is left is the steps that items share and the testlets' variances.
	for row := range x {
		if f.Table.Parameters[row].Shared || row >= f.firstMoment {
			add(row)
			endBlock()
		}
	}
	return u
}

// Errors inverts the information at the estimate.
func (f *Fit) Errors() (*Errors, error) {
	x := f.Estimate.X
	e := &Errors{x: slices.Clone(x), unknowns: f.unknowns(x), widening: f.widening()}
	var err error
	e.Approximate = len(e.rows) > mostInverted
	if e.Approximate {
		e.covariance, err = f.invertBlocks(x, e.unknowns)
	} else {
		e.covariance, err = f.invertWhole(x, e.unknowns)
	}
	return e, err
}

func (f *Fit) invertWhole(x []float64, u *unknowns) (func(p, q int) float64, error) {
	n := len(u.rows)
	if err := f.job.Afford(float64(n*n*(8+4*f.job.Threads)), "standard errors (see se=off)"); err != nil {
		return nil, err
	}
	invert := func(information engine.Symmetric) (covariance func(p, q int) float64, determined bool) {
		add := func(p, q int, value float64) { *information.At(p, q) += value }
		f.addPriorInformation(x, u, add)
		f.subtractSlack(x, u, add)
		information.Invert()
		for p := range n {
			determined = determined || !math.IsNaN(*information.At(p, p))
		}
		return func(p, q int) float64 { return *information.At(p, q) }, determined
	}
	if float64(n)*float64(f.layout.Factors()) <= mostObservedWork {
		observed, err := f.observedInformation(x, u)
		if err != nil {
			return nil, err
		}
		// On a ridge or a bound the observed information need not be positive definite. The expected one
		// then tells which of the parameters are determined.
		if covariance, determined := invert(observed); determined {
			return covariance, nil
		}
	}
	expected := engine.NewDense(n)
	err := f.expectedInformation(x, u, expected, n)
	covariance, _ := invert(expected.Symmetric)
	return covariance, err
}

func (f *Fit) invertBlocks(x []float64, u *unknowns) (func(p, q int) float64, error) {
	blockOf := make([]int, len(u.rows))
	largest := 0
	for b, span := range u.blocks {
		largest = max(largest, span.Len())
		for p := span.From; p < span.To; p++ {
			blockOf[p] = b
		}
	}
	information := engine.NewBlocks(u.blocks, nil)
	if err := f.expectedInformation(x, u, information, largest); err != nil {
		return nil, err
	}
	element := func(p, q int) *float64 {
		if blockOf[p] != blockOf[q] {
			return new(0.0)
		}
		from := u.blocks[blockOf[p]].From
		return information.Diagonal[blockOf[p]].At(p-from, q-from)
	}
	f.addPriorInformation(x, u, func(p, q int, value float64) { *element(p, q) += value })
	for _, block := range information.Diagonal {
		block.Invert()
	}
	return func(p, q int) float64 { return *element(p, q) }, nil
}

func (f *Fit) widening() []float64 {
	effect := f.data.DesignEffect(func(person int) bool { return len(f.data.Answers[person]) > 0 })
	factors := slices.Repeat([]float64{math.Sqrt(effect)}, len(f.Table.Parameters))
	for item, tally := range f.data.Tallies {
		for _, row := range f.ItemRows(item) {
			if !f.Table.Parameters[row].Shared && tally.N > 0 {
				factors[row] = math.Sqrt(tally.DesignEffect)
			}
		}
	}
	for g := 0; f.data.Sampled && g < len(f.groupSizes); g++ {
		effect := f.data.DesignEffect(func(person int) bool {
			return f.data.GroupOf(person) == g && len(f.data.Answers[person]) > 0
		})
		for row := f.groupRows(g).From; row < f.groupRows(g).To; row++ {
			factors[row] = math.Sqrt(effect)
		}
	}
	return factors
}

// Of returns the standard errors of some figures that depend on the given rows
// of the table, by the delta method. A figure that is fixed, or that the data do not determine, has NaN.
func (e *Errors) Of(rows []int, figures func(x []float64) []float64) []float64 {
	const h = 1e-6
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return e.index[row] < 0 })
	slices.Sort(rows)
	rows = slices.Compact(rows)
	slopes := make([][]float64, len(rows))
	for i, row := range rows {
		value := e.x[row]
		e.x[row] = value + h
		slopes[i] = figures(e.x)
		e.x[row] = value - h
		floats.Sub(slopes[i], figures(e.x))
		floats.Scale(e.widening[row]/(2*h), slopes[i])
		e.x[row] = value
	}
	// Rounding leaves a derivative of about 1e-10 where there is none.
	const negligible = 1e-8
	errors := make([]float64, len(figures(e.x)))
	for k := range errors {
		variance := 0.0
		for i, first := range rows {
			for j, second := range rows {
				if math.Abs(slopes[i][k]) > negligible && math.Abs(slopes[j][k]) > negligible {
					variance += slopes[i][k] * slopes[j][k] * e.covariance(e.index[first], e.index[second])
				}
			}
		}
		errors[k] = math.NaN()
		if variance > 0 {
			errors[k] = math.Sqrt(variance)
		}
	}
	return errors
}

// Undetermined reports whether the data say nothing of the estimate in a row of the table.
func (e *Errors) Undetermined(row int) bool {
	p := e.index[row]
	return p >= 0 && math.IsNaN(e.covariance(p, p))
}
