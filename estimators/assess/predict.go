package assess

import (
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Predictor gives persons' expected scores one at a time, so that they can
// stream or be looked up by a join. It is for one goroutine.
type Predictor struct {
	// Items lists the model's items that have parameters.
	Items []int

	matched   *model.Matched
	view      *featureView
	marginals *marginalCache
	scores    scoreFinder
}

// NewPredictor prepares to predict every item of the model.
func NewPredictor(job *work.Job, matched *model.Matched) (*Predictor, error) {
	items := matched.Model.Catalog().Usable()
	tables, err := newFeatureTables(job, matched, items, expectedScore)
	if err != nil {
		return nil, err
	}
	p := &Predictor{Items: items, matched: matched, view: tables.newView()}
	p.scores = scoreFinder{history: newHistory(matched), person: -1}
	if _, closedForm := p.view.View.(model.Forecaster); !closedForm {
		p.marginals = newMarginalCache(job, matched, p.view.View)
	}
	return p, nil
}

// Expected returns the posterior mean of a person's score on the i-th of Items.
func (p *Predictor) Expected(person, i int) float64 {
	if p.marginals == nil {
		return p.view.expected(person, p.Items[i])
	}
	table := p.view.table(p.Items[i])
	return p.view.under(p.marginals.of(person, table.variable), table)[0]
}

// Score returns the score that a person has on the i-th of Items; of several, the last.
func (p *Predictor) Score(person, i int) (score int, answered bool) {
	return p.scores.find(person, p.Items[i])
}

// marginalCache keeps the marginals of the persons who are asked for again after others, as in a
// join to a log that is in order of time. Going through the persons in turn keeps nothing.
type marginalCache struct {
	job     *work.Job
	view    model.View
	offsets []int // where each variable's marginal starts among a person's, and where the last ends
	current int
	visited []bool
	kept    [][]float64
}

func newMarginalCache(job *work.Job, matched *model.Matched, view model.View) *marginalCache {
	c := &marginalCache{job: job, view: view, current: -1, offsets: []int{0}}
	for variable := range matched.Posterior.Variables() {
		c.offsets = append(c.offsets, c.offsets[variable]+paddedPoints(matched.Posterior, variable))
	}
	c.visited = make([]bool, len(matched.N))
	c.kept = make([][]float64, len(matched.N))
	return c
}

func (c *marginalCache) of(person, variable int) []float64 {
	if c.kept[person] == nil && person != c.current {
		c.arrive(person)
	}
	if kept := c.kept[person]; kept != nil {
		return kept[c.offsets[variable]:c.offsets[variable+1]]
	}
	return c.view.Marginal(person, variable)
}

// arrive keeps a person's marginals on the second visit, as long as the job's memory allows.
func (c *marginalCache) arrive(person int) {
	c.current = person
	returning := c.visited[person]
	c.visited[person] = true
	size := c.offsets[len(c.offsets)-1]
	if !returning || c.job.Hold(8*float64(size), "the persons' posteriors") != nil {
		return
	}
	kept := make([]float64, size)
	for variable, offset := range c.offsets[:len(c.offsets)-1] {
		copy(kept[offset:], c.view.Marginal(person, variable))
	}
	c.kept[person] = kept
}

// scoreFinder looks through a person's answers for one item, and indexes them if more are asked for.
type scoreFinder struct {
	history  *history
	person   int
	searches int // for that person, in a row
}

// searchesBeforeIndexing is about the cost of indexing a person's answers, in searches through them.
const searchesBeforeIndexing = 4

func (f *scoreFinder) find(person, item int) (score int, answered bool) {
	if person != f.person {
		f.person = person
		f.searches = 0
	}
	f.searches++
	if f.searches > searchesBeforeIndexing {
		f.history.load(person)
		last, seen := f.history.last(item)
		return last.score, seen
	}
	matched := f.history.matched
	for _, cell := range slices.Backward(matched.Data.Answers[person]) {
		if matched.Bank[cell.Item()] == item {
			return cell.Score(), true
		}
	}
	return 0, false
}
