package fitting

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/quadrature"
)

// information is the observed information of the free parameters by Louis (1982): the complete-data information
// less the missing, with the priors' own.
type information struct {
	*Fit
	// position gives each row's number among the free parameters, or −1.
	position []int32
	// blocks cover the free parameters: each item's own, each group's, each rater's, and each set of shared ones.
	blocks []engine.Span
	// complete has a term for each item, group and rater, in that order.
	complete []term
	// slack is to be taken from the information: see [parameter.Table.Slack].
	slack []parameter.Sparse
	// scores numbers the parameters term by term, so that a shared one has a number in each item. Scored gives the
	// position of each such number.
	scores quadrature.Scores
	scored []int32
	// cross is the complete-data information between each rater and each number of an item's parameter.
	cross engine.Table
}

// term is some information on a few rows of the table, not all of which need be free.
type term struct {
	rows   []int32
	matrix engine.Symmetric
}

func (in *information) size() int { return in.blocks[len(in.blocks)-1].To }

// newInformation works out all but the missing information, at the estimate.
func (f *Fit) newInformation() (*information, error) {
	x := f.Estimate.X
	if err := f.tabulate(x, true); err != nil {
		return nil, err
	}
	if err := f.integrator.ExpectExactly(); err != nil {
		return nil, err
	}
	in := &information{Fit: f, complete: make([]term, len(f.Items))}
	err := f.integrator.EachItem(func(worker, item int) {
		it := &f.Table.Items[item]
		e := f.evaluatorFor(worker, item, x, f.integrator.ItemNodes)
		matrix := e.ObservedInformation(e.curve, f.integrator.Counts(item))
		f.Table.AddPrior(item, e.curve.Parameters, make([]float64, matrix.N), matrix)
		in.complete[item] = term{it.Index, matrix}
	})
	if err != nil {
		return nil, err
	}
	for g := range f.Population.Sizes {
		in.complete = append(in.complete, f.groupTerm(g))
	}
	for rater, e := range f.integrator.Raters {
		row := f.Raters.Rows.From + rater
		matrix := engine.Symmetric{N: 1, Values: []float64{e.Information + f.Table.Parameters[row].Prior.Precision}}
		in.complete = append(in.complete, term{[]int32{int32(row)}, matrix})
	}
	in.number()
	for _, pool := range slices.Concat(f.Table.Pools(), f.Population.pools(), f.Raters.pools()) {
		in.slack = append(in.slack, f.Table.Slack(pool, x)...)
	}
	in.numberScores()
	if len(f.integrator.Raters) > 0 {
		in.cross, err = f.integrator.RaterCross(in.scores)
	}
	return in, err
}

// number sets position and blocks. A parameter at its bound is taken as fixed.
func (in *information) number() {
	in.position = slices.Repeat([]int32{-1}, len(in.Table.Parameters))
	next := 0
	addBlock := func(rows []int32, shared bool) {
		from := next
		for _, row := range rows {
			if p := &in.Table.Parameters[row]; !p.Fixed && p.Shared == shared && !p.AtBound(in.Estimate.X[row]) {
				in.position[row] = int32(next)
				next++
			}
		}
		in.blocks = append(in.blocks, engine.Span{From: from, To: next})
	}
	for _, t := range in.complete {
		addBlock(t.rows, false)
	}
	for _, items := range in.Table.Sharers() {
		addBlock(in.Table.Items[items[0]].Index, true)
	}
}

// tilts returns a group's weights at the nodes, and the scores of its mean and SD. Those are an exponential tilt by
// z and z², which is exact for a normal population and keeps a histogram's shape.
func (f *Fit) tilts(group int) (weights []float64, scores engine.Table) {
	nodes := f.integrator.Nodes
	mean, sd := f.Population.Moments(f.Estimate.X, group)
	weights = make([]float64, len(nodes))
	scores = engine.NewTable(2, len(nodes))
	f.Population.weights(f.Estimate.X, group, nodes, weights)
	for q, theta := range nodes {
		z := (theta - mean) / sd
		scores.Row(0)[q] = z / sd
		scores.Row(1)[q] = z * z / sd
	}
	for k := range 2 {
		floats.AddConst(-stat.Mean(scores.Row(k), weights), scores.Row(k))
	}
	return weights, scores
}

func (f *Fit) groupTerm(group int) term {
	weights, scores := f.tilts(group)
	persons := f.Population.Sizes[group]
	if f.Population.isHistogram() {
		persons += floats.Sum(f.Population.histograms.imaginary.Row(group))
	}
	meanRow, sdRow := f.Population.Rows(group)
	t := term{[]int32{int32(meanRow), int32(sdRow)}, engine.NewSymmetric(2)}
	products := make([]float64, len(weights))
	for i, row := range t.rows {
		for j := range i + 1 {
			*t.matrix.At(i, j) = persons * floats.Dot(weights, floats.MulTo(products, scores.Row(i), scores.Row(j)))
		}
		_, _, curvature := f.Table.Parameters[row].Prior.LogDensity(f.Estimate.X[row])
		*t.matrix.At(i, i) += curvature
	}
	if f.Population.Regularised[group] && !f.Population.isHistogram() {
		// A prior holds the group away from its own maximum, where the scores S of its mean and SD would be zero.
		// The negated Hessian then has a further 2·S(mean)/σ across, and 3·S(SD)/σ on the SD.
		counts := f.integrator.GroupCounts.Row(group)
		sd := f.Estimate.X[sdRow]
		*t.matrix.At(1, 0) += 2 * floats.Dot(counts, scores.Row(0)) / sd
		hiddenScore := persons * f.Population.hidden[group] / (sd * sd * sd)
		*t.matrix.At(1, 1) += 3 * (floats.Dot(counts, scores.Row(1)) + hiddenScore) / sd
	}
	return t
}

// eachFree shows the place in a term of each of its free parameters, and how many came before.
func (in *information) eachFree(t term, see func(nth, k int)) {
	nth := 0
	for k, row := range t.rows {
		if in.position[row] >= 0 {
			see(nth, k)
			nth++
		}
	}
}

// negligibleTerm returns where the series for the missing information is cut: see [engine.Scores.Missing]. Small data
// can have a parameter that is left with so little information that it needs many terms, which there cost nothing.
// So can an item with guessing.
func negligibleTerm(answers int, guessing bool) float32 {
	const perAnswer, least, most, mostWithGuessing = 1e-9, 1e-7, 2e-3, 1e-4
	if guessing {
		return min(max(perAnswer*float32(answers), least), mostWithGuessing)
	}
	return min(max(perAnswer*float32(answers), least), most)
}

func (in *information) numberScores() {
	items := len(in.Items)
	groups := len(in.Population.Sizes)
	spans := make([]engine.Span, items+groups)
	for i, t := range in.complete[:items+groups] {
		spans[i].From = len(in.scored)
		in.eachFree(t, func(_, k int) { in.scored = append(in.scored, in.position[t.rows[k]]) })
		spans[i].To = len(in.scored)
	}
	guessing := slices.ContainsFunc(in.Items, func(spec parameter.ItemSpec) bool { return spec.Model.Guessing })
	in.scores = quadrature.Scores{
		Items: spans[:items], Groups: spans[items:], FirstRater: len(in.scored),
		Group: in.groupScores, Item: in.itemScores, Negligible: negligibleTerm(in.Data.Cells, guessing),
	}
	in.scored = append(in.scored, in.position[in.Raters.Rows.From:in.Raters.Rows.To]...)
}

// addMissing adds the missing information to sum.
func (in *information) addMissing(sum engine.Outer) error {
	if in.Table.Sharers() != nil || in.Data.Repeats || in.Raters.Rows.Len() > 0 {
		sum = engine.Merged{Sum: sum, Position: in.scored, Size: in.size()}
	}
	return in.integrator.Missing(in.scores, sum)
}

func (in *information) groupScores(group int, room func(k int) []float32) {
	_, scores := in.tilts(group)
	in.eachFree(in.complete[len(in.Items)+group], func(nth, k int) { kernel.Single.Round(room(nth), scores.Row(k)) })
}

func (in *information) itemScores(worker, item int, room func(category, k int) []float32) {
	e := in.evaluatorFor(worker, item, in.Estimate.X, in.integrator.ItemNodes)
	scores := e.Scores(e.curve, e.Probabilities(e.curve))
	categories := e.curve.Steps + 1
	in.eachFree(in.complete[item], func(nth, k int) {
		for category := range categories {
			kernel.Single.Round(room(category, nth), scores.Row(k*categories+category))
		}
	})
}

// eachComplete shows the complete-data information between free parameters, as terms of one triangle.
func (in *information) eachComplete(see func(i, j int, value float64)) {
	for _, t := range in.complete {
		for k, row := range t.rows {
			for l, other := range t.rows[:k+1] {
				if i, j := in.position[row], in.position[other]; i >= 0 && j >= 0 {
					see(int(i), int(j), *t.matrix.At(k, l))
				}
			}
		}
	}
	for rater, i := range in.scored[in.scores.FirstRater:] {
		for number, value := range in.cross.Row(rater) {
			if i >= 0 && value != 0 {
				see(int(i), int(in.scored[number]), value)
			}
		}
	}
}

// dense returns a sparse vector's elements for the free parameters.
func (in *information) dense(v parameter.Sparse) []float64 {
	values := make([]float64, in.size())
	for k, row := range v.Rows {
		if i := in.position[row]; i >= 0 {
			values[i] += v.Values[k]
		}
	}
	return values
}
