// Package regression regresses ability on covariates with the items' parameters fixed (Mislevy 1984), and draws
// plausible values from the result (Mislevy 1991).
package regression

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// MostTerms is the limit on the number of coefficients. A step of the fit takes time in proportion to its square.
const MostTerms = 1000

// Design is the matrix X of a regression. Its terms are centred, and those of numbers are divided by two SDs, so that
// every coefficient is about the difference between a low and a high value (Gelman 2008).
type Design struct {
	// Terms names the columns of X. The first is the intercept.
	Terms []string
	// values has a row for each term and a column for each person.
	values          engine.Table
	rows            []uint32
	centres, scales []float64
}

// term is one column of X before it is centred. Its value is NaN for a person whose covariate is missing.
type term struct {
	name  string
	value func(person int) float64
	// span is the range of a numeric covariate, and 0 for a term that is 0 or 1.
	span float64
	// spare terms are left out if they say nothing that the others do not.
	spare bool
}

// NewDesign makes a term of each numeric covariate, and one of each value of any other but the commonest. Only persons
// with a weight above 0 count. If one of those lacks a covariate, it gets its mean, and a further term marks them.
func NewDesign(job *work.Job, covariates []response.Covariate, weights []float64) (*Design, error) {
	terms := []term{{name: "intercept", value: func(int) float64 { return 1 }}}
	var markers []term
	for _, covariate := range covariates {
		own, err := termsOf(covariate, weights)
		if err != nil {
			return nil, err
		}
		terms = append(terms, own...)
		if len(terms) > MostTerms {
			return nil, fmt.Errorf("covariate %s gives %d terms, which makes %d, and the limit is %d; "+
				"merge its rarer values, or for schools and the like use cluster=",
				covariate.Name, len(own), len(terms), MostTerms)
		}
		if marker, needed := missingMarker(covariate, weights); needed {
			markers = append(markers, marker)
		}
	}
	if persons := floats.Count(func(w float64) bool { return w > 0 }, weights); persons <= len(terms) {
		return nil, fmt.Errorf("%d persons have answers and can be used, and a regression with %d terms needs more",
			persons, len(terms))
	}
	terms = append(terms, markers...)
	if err := job.Hold(8*float64(len(terms))*float64(len(weights)), "the covariates"); err != nil {
		return nil, err
	}
	d := &Design{values: engine.NewTable(len(terms), len(weights)), rows: kernel.Sequence(len(terms))}
	for _, t := range terms {
		d.add(t, weights)
	}
	return d, d.dropRedundant(job, terms, weights)
}

func missing(value response.ID) bool { return value.Kind == response.None }

func missingMarker(covariate response.Covariate, weights []float64) (marker term, needed bool) {
	for person, value := range covariate.Values {
		needed = needed || missing(value) && weights[person] > 0
	}
	value := func(person int) float64 { return indicator(missing(covariate.Values[person])) }
	return term{name: covariate.Name + " is missing", value: value, spare: true}, needed
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func termsOf(covariate response.Covariate, weights []float64) ([]term, error) {
	if covariate.Numeric {
		return numericTerm(covariate, weights)
	}
	levels, of := levelsOf(covariate, weights)
	if len(levels) < 2 {
		return nil, constantError(covariate, weights)
	}
	if err := checkStrayText(covariate.Name, levels); err != nil {
		return nil, err
	}
	// Ties go by name, so that the order of the rows does not choose the baseline.
	commonest := slices.MinFunc(levels, func(a, b level) int {
		return cmp.Or(cmp.Compare(b.persons, a.persons), cmp.Compare(a.value.Key(), b.value.Key()))
	})
	slices.SortFunc(levels, func(a, b level) int { return cmp.Compare(a.value.Key(), b.value.Key()) })
	var terms []term
	for _, l := range levels {
		if l.number == commonest.number {
			continue
		}
		terms = append(terms, term{name: covariate.Name + "=" + l.value.Key(), value: func(person int) float64 {
			if of[person] < 0 {
				return math.NaN()
			}
			return indicator(of[person] == l.number)
		}})
	}
	return terms, nil
}

func numericTerm(covariate response.Covariate, weights []float64) ([]term, error) {
	low := math.Inf(1)
	high := math.Inf(-1)
	for person, value := range covariate.Values {
		if !missing(value) && weights[person] > 0 {
			low = min(low, value.Float())
			high = max(high, value.Float())
		}
	}
	// Squares of larger numbers would overflow.
	const largest = 1e100
	switch {
	case low >= high:
		return nil, constantError(covariate, weights)
	case !(-largest < low && high < largest):
		return nil, fmt.Errorf("covariate %s runs from %v to %v; make a code for missing NULL", covariate.Name, low,
			high)
	}
	return []term{{name: covariate.Name, span: high - low, value: func(person int) float64 {
		if missing(covariate.Values[person]) {
			return math.NaN()
		}
		return covariate.Values[person].Float()
	}}}, nil
}

func constantError(covariate response.Covariate, weights []float64) error {
	var only response.ID
	for person, value := range covariate.Values {
		if !missing(value) && weights[person] > 0 {
			only = value
		}
	}
	return fmt.Errorf("covariate %s is constant: it is %s for every person who can be used; leave it out",
		covariate.Name, only)
}

// level is one value of a column.
type level struct {
	value   response.ID
	number  int
	persons int
}

// levelsOf lists the values among the persons who count, and gives each person's, or −1 if it is not among them.
func levelsOf(column response.Covariate, weights []float64) (levels []level, of []int) {
	index := response.Index{}
	for person, value := range column.Values {
		if missing(value) || weights[person] == 0 {
			continue
		}
		if index.Find(value) < 0 {
			index[value.Key()] = len(levels)
			levels = append(levels, level{value: value, number: len(levels)})
		}
		levels[index.Find(value)].persons++
	}
	of = make([]int, len(column.Values))
	for person, value := range column.Values {
		of[person] = -1
		if !missing(value) {
			of[person] = index.Find(value)
		}
	}
	return levels, of
}

// checkStrayText refuses a column of measurements with a word or two in it, each of whose numbers would become a term.
func checkStrayText(name string, levels []level) error {
	const manyNumbers, fewWords = 10, 3
	var words []response.ID
	for _, l := range levels {
		if _, err := strconv.ParseFloat(l.value.Key(), 64); err != nil {
			words = append(words, l.value)
		}
	}
	if len(levels)-len(words) >= manyNumbers && 0 < len(words) && len(words) <= fewWords {
		return fmt.Errorf("covariate %s has numbers, and also %s; if that means missing, make it NULL",
			name, response.Sample(words))
	}
	return nil
}

// add centres and scales the next term.
func (d *Design) add(t term, weights []float64) {
	row := d.values.Row(len(d.Terms))
	known := slices.Clone(weights)
	for person := range row {
		row[person] = t.value(person)
		if math.IsNaN(row[person]) {
			known[person] = 0
		}
	}
	counted := slices.Clone(row)
	for person, weight := range known {
		if weight == 0 {
			counted[person] = 0
		}
	}
	centre := 0.0
	scale := 1.0
	if len(d.Terms) > 0 {
		mean, sd := stat.PopMeanStdDev(counted, known)
		centre = mean
		if t.span > 0 {
			// A few persons with a rare value hardly raise the SD.
			scale = max(2*sd, t.span/4)
		}
	}
	for person, x := range row {
		row[person] = (x - centre) / scale
		if math.IsNaN(x) || math.IsInf(x, 0) {
			row[person] = 0
		}
	}
	d.Terms = append(d.Terms, t.name)
	d.centres = append(d.centres, centre)
	d.scales = append(d.scales, scale)
}

// dropRedundant factorises XᵀWX a term at a time. A term that the earlier ones determine is an error, unless it is
// spare.
func (d *Design) dropRedundant(job *work.Job, terms []term, weights []float64) error {
	// A term is redundant if the earlier ones explain all but this share of its variance.
	const unexplained = 1e-9
	gram, err := d.Gram(job, weights)
	if err != nil {
		return err
	}
	var kept []int
	var factor [][]float64 // the rows of the Cholesky factor
	for j, t := range terms {
		row := make([]float64, len(kept)+1)
		for k, earlier := range kept {
			row[k] = (*gram.At(j, earlier) - floats.Dot(row[:k], factor[k][:k])) / factor[k][k]
		}
		residual := *gram.At(j, j) - floats.Dot(row, row)
		if residual > unexplained**gram.At(j, j) {
			row[len(kept)] = math.Sqrt(residual)
			kept = append(kept, j)
			factor = append(factor, row)
		} else if !t.spare {
			return d.collinearError(j, factor, row)
		}
	}
	for k, j := range kept {
		copy(d.values.Row(k), d.values.Row(j))
		d.Terms[k] = d.Terms[j]
		d.centres[k] = d.centres[j]
		d.scales[k] = d.scales[j]
	}
	d.Terms = d.Terms[:len(kept)]
	d.rows = d.rows[:len(kept)]
	return nil
}

// collinearError names the earlier terms that determine one, from its coefficients on them.
func (d *Design) collinearError(j int, factor [][]float64, row []float64) error {
	coefficients := row[:len(factor)]
	for k := len(factor) - 1; k >= 0; k-- {
		coefficients[k] /= factor[k][k]
		floats.AddScaled(coefficients[:k], -coefficients[k], factor[k][:k])
	}
	const rounding = 1e-5
	var others []response.ID
	for k := 1; k < len(coefficients); k++ {
		if math.Abs(coefficients[k]) > rounding {
			others = append(others, response.TextID(d.Terms[k]))
		}
	}
	return fmt.Errorf("the covariates are collinear: '%s' follows from %s; leave one of them out",
		d.Terms[j], response.Sample(others))
}
