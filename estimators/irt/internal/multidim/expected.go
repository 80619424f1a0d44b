package multidim

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// expectedInformation adds E[s·sᵀ] to sum, where s is the gradient of a person's log-likelihood. The
// expectation is over simulated answers to the items that each person took, a few times over. The real answers
// would serve only for many more persons than parameters. Together is how many parameters will be inverted together.
func (f *Fit) expectedInformation(x []float64, u *unknowns, sum engine.Outer, together int) error {
	m := f.model(x)
	grid := propagation.NewGrid(m, f.resolution)
	copies, takers := f.copies(together)
	if err := f.affordSimulation(copies, grid.Points); err != nil {
		return err
	}
	data, err := f.simulate(x, m, copies)
	if err != nil {
		return err
	}
	layout, err := propagation.NewLayout(f.job, data, f.categories(), f.axisOf)
	if err != nil {
		return err
	}
	tables, err := propagation.Tabulate[float64](f.job, layout, m, grid, f.curves(x))
	if err != nil {
		return err
	}
	items := f.tabulateScores(x, grid)
	// The inverse of a sum of n outer products of p elements is too large by n/(n − p − 1).
	shared := min(float64(together), float64(len(u.rows))*takers/float64(len(data.Answers)))
	unbiasing := takers / max(takers-shared-1, takers/2)
	scorers := work.NewPerWorker(f.job, func() *personScorer { return f.newPersonScorer(m, u, items, sum) })
	accuracy := propagation.Accuracy{Absolute: 3e-3}
	_, err = tables.EachPerson(f.job, nil, accuracy, func(worker, person int, s *propagation.Solver[float64]) {
		if worker == 0 {
			f.job.Report("standard errors", person, len(data.Answers))
		}
		scorers.Get(worker).add(s, data.Answers[person], data.GroupOf(person), unbiasing*data.Weight(person))
	}, func(worker int) { scorers.Get(worker).sum.Commit() })
	return err
}

// affordSimulation fails if the copies, their layout and the tables, which are all in use at once, would pass the
// limit on memory.
func (f *Fit) affordSimulation(copies, points int) error {
	const personBytes = 48
	// The fit's counts are still kept, beside the log-probabilities and the scores.
	rows := 2 * f.layout.Rows()
	for _, it := range f.Table.Items {
		rows += (it.Steps + 1) * len(it.Index)
	}
	each := 4*float64(f.data.Cells) + personBytes*float64(len(f.data.Answers)) +
		propagation.LayoutBytes(f.data, len(f.axes))
	return f.job.Afford(float64(copies)*each+8*float64(rows)*float64(points), "standard errors (see se=off)")
}

// copies returns how many times each person is simulated, and how many simulated answers an item then has.
func (f *Fit) copies(together int) (copies int, takers float64) {
	const (
		// With these many answers to an item, its errors have about 1% of noise; with the least, about 3%.
		enoughTakers, leastTakers = 20_000, 2000
		// usualCells is the number of answers that is simulated unless the items need more.
		usualCells = 2e6
		// takersPerParameter keeps the sum well clear of singular.
		takersPerParameter = 8
	)
	// Unequal weights make the simulated persons count for fewer.
	var weights, squares float64
	for person, answers := range f.data.Answers {
		weight := f.data.Weight(person)
		weights += weight * float64(len(answers))
		squares += weight * weight * float64(len(answers))
	}
	items := float64(len(f.Items))
	perCopy := weights * weights / squares / items
	perPerson := float64(together) * min(1, float64(f.data.Cells)/float64(len(f.data.Answers))/items)
	least := leastTakers
	if together < len(f.Items) {
		least /= 10 // the errors of a very large bank are rough anyway
	}
	wanted := max(min(enoughTakers, usualCells/items), float64(least), takersPerParameter*perPerson)
	// However unequal the weights, the simulation stays within a few times its usual size.
	copies = int(math.Ceil(min(wanted/perCopy, 4*wanted*items/float64(f.data.Cells))))
	return copies, float64(copies) * perCopy
}

// simulate returns copies of the persons who answered, with new abilities and answers and a share of their weights.
func (f *Fit) simulate(x []float64, m propagation.Model, copies int) (*response.Data, error) {
	data := &response.Data{
		Items:   f.data.Items,
		Tallies: f.data.Tallies,
		Groups:  f.data.Groups,
		Cells:   copies * f.data.Cells,
	}
	for range copies {
		for person, answers := range f.data.Answers {
			if len(answers) > 0 {
				data.Answers = append(data.Answers, slices.Clone(answers))
				data.Weights = append(data.Weights, f.data.Weight(person)/float64(copies))
				data.Group = append(data.Group, int32(f.data.GroupOf(person)))
			}
		}
	}
	samplers := make([]*propagation.Sampler, len(m.Groups))
	for g, group := range m.Groups {
		var err error
		samplers[g], err = propagation.NewSampler(group)
		if err != nil {
			return nil, err
		}
	}
	curves := make([]itemmodel.Curve, len(f.Items))
	for item := range curves {
		curves[item] = f.Table.Items[item].Curve(x, nil)
	}
	const personsPerTask = 1024
	return data, f.job.Ranges(len(data.Answers), personsPerTask, func(_, from, to int) {
		random := rand.New(rand.NewPCG(f.Seed, uint64(from)))
		evaluator := itemmodel.Evaluator{Nodes: make([]float64, kernel.Block)}
		theta := make([]float64, f.Dimensions())
		for person := from; person < to; person++ {
			samplers[data.Group[person]].Draw(random, theta)
			for i, cell := range data.Answers[person] {
				item := cell.Item()
				evaluator.Nodes[0] = m.Axes[f.axisOf[item]].At(theta)
				data.Answers[person][i] = response.NewCell(item,
					drawScore(evaluator.Probabilities(curves[item]), random))
			}
		}
	})
}

// drawScore draws from the probabilities at the first node.
func drawScore(p engine.Table, random *rand.Rand) (score int) {
	for rest := random.Float64() - p.Row(0)[0]; rest >= 0 && score+1 < p.Len(); rest -= p.Row(score)[0] {
		score++
	}
	return score
}

// tabulateScores returns a table for each item. For each of its categories in turn, that has a
// row for each parameter, with the complete-data score at each node.
func (f *Fit) tabulateScores(x []float64, grid *propagation.Grid) []engine.Table {
	tables := make([]engine.Table, len(f.Items))
	evaluator := itemmodel.Evaluator{Nodes: make([]float64, grid.Points)}
	for item := range tables {
		c := f.Table.Items[item].Curve(x, nil)
		grid.Nodes(f.axisOf[item], evaluator.Nodes)
		scores := evaluator.Scores(c, evaluator.Probabilities(c))
		tables[item] = engine.NewTable(scores.Len(), grid.Points)
		for k := range c.Parameters {
			for category := range c.Steps + 1 {
				copy(tables[item].Row(category*len(c.Parameters)+k), scores.Row(k*(c.Steps+1)+category))
			}
		}
	}
	return tables
}

// personScorer adds up the outer products of persons' gradients, for one goroutine.
type personScorer struct {
	*Fit
	*unknowns
	model propagation.Model
	items []engine.Table
	cores []*coreScorer
	sum   engine.OuterPart

	// gradient has an element for each unknown. Those in use are listed and marked.
	gradient []float64
	listed   []uint32
	marked   []bool
	values   []float32
	// metAxis and metDimension hold the number of the last person who did.
	person                int
	metAxis, metDimension []int

	marginal, scores, first []float64
	second                  *mat.SymDense
	sequence                []uint32
}

func (f *Fit) newPersonScorer(m propagation.Model, u *unknowns, items []engine.Table, sum engine.Outer) *personScorer {
	mostScores := 2*response.MaxCategories + propagation.MostCore
	p := &personScorer{
		Fit: f, unknowns: u, model: m, items: items, sum: engine.NewOuterPart(sum),
		gradient:     make([]float64, len(u.rows)),
		marked:       make([]bool, len(u.rows)),
		metAxis:      make([]int, len(f.axes)),
		metDimension: make([]int, f.Dimensions()),
		marginal:     make([]float64, items[0].Points),
		scores:       make([]float64, mostScores),
		first:        make([]float64, f.Order.Core),
		second:       mat.NewSymDense(f.Order.Core, nil),
		sequence:     kernel.Sequence(mostScores),
	}
	for g, group := range m.Groups {
		p.cores = append(p.cores, f.newCoreScorer(g, group))
	}
	return p
}

func (p *personScorer) addToRow(row int, value float64) {
	i := p.index[row]
	if i < 0 {
		return
	}
	p.gradient[i] += value
	if !p.marked[i] {
		p.marked[i] = true
		p.listed = append(p.listed, uint32(i))
	}
}

func (p *personScorer) add(s *propagation.Solver[float64], answers []response.Cell, group int, weight float64) {
	p.person++
	held := -1
	for _, cell := range answers {
		item := cell.Item()
		axis := p.axisOf[cell.Item()]
		if axis != held {
			s.Marginal(axis, p.marginal)
			held = axis
		}
		rows := p.Table.Items[item].Index
		table := p.items[item]
		scores := p.scores[:len(rows)]
		ofAnswer := table.Rows(cell.Score()*len(rows), len(rows))
		kernel.Double.Dots(scores, ofAnswer.Values, table.Width, p.sequence[:len(rows)], p.marginal)
		for k, row := range rows {
			p.addToRow(int(row), scores[k])
		}
		if p.metAxis[axis] != p.person {
			p.metAxis[axis] = p.person
			p.addAxis(s, axis)
		}
	}
	p.addCore(s, group)

	slices.Sort(p.listed)
	p.values = p.values[:0]
	root := math.Sqrt(weight)
	for _, i := range p.listed {
		p.values = append(p.values, float32(root*p.gradient[i]))
		p.gradient[i] = 0
		p.marked[i] = false
	}
	p.sum.Add(p.listed, p.values)
	p.listed = p.listed[:0]
}

// addAxis scores the weights of an axis, and the variance of its testlet.
func (p *personScorer) addAxis(s *propagation.Solver[float64], index int) {
	a := &p.axes[index]
	if a.free {
		gradient := p.scores[:len(a.dimensions)]
		s.AxisGradient(index, gradient)
		for k, value := range gradient {
			p.addToRow(a.weights.From+k, value)
		}
	}
	if d := a.dimensions[len(a.dimensions)-1]; d >= p.Order.Core && p.metDimension[d] != p.person {
		p.metDimension[d] = p.person
		population := p.model.Groups[0]
		deviation := s.Mean(d) - population.Mean[d]
		second := s.Covariance(d, d) + deviation*deviation
		p.addToRow(p.CovarianceRow(0, d, d), varianceScore(1, second, population.Covariance(d, d)))
	}
}

func (p *personScorer) addCore(s *propagation.Solver[float64], group int) {
	for d := range p.first {
		p.first[d] = s.Mean(d) - p.model.Groups[group].Mean[d]
		for e := range d + 1 {
			p.second.SetSym(d, e, s.Covariance(d, e)+p.first[d]*p.first[e])
		}
	}
	p.cores[group].score(1, p.first, p.second, p.addToRow)
}
