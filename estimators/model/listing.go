package model

import (
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Listing is the exact [Posterior], which lists every latent point. Its variables are the model's blocks.
type Listing struct {
	matched *Matched
	// powers is made on first use, since with many attributes it is large.
	powers func() []powers
}

// List conditions a model on the matched answers by listing its points, and sets matched.Blocks.
func List(job *work.Job, matched *Matched, choose ChooseSpace) (*Listing, error) {
	catalog := matched.Model.Catalog()
	blockOf := slices.Repeat([]int{-1}, len(matched.Bank))
	for item, inBank := range matched.Bank {
		if inBank >= 0 {
			blockOf[item] = catalog.Block[inBank]
		}
	}
	if copied := catalog.Blocks > 1 || slices.Contains(blockOf, -1); copied {
		if err := job.Hold(4*float64(matched.Data.Cells), "the responses"); err != nil {
			return nil, err
		}
	}
	for index, part := range matched.Data.Split(blockOf, catalog.Blocks) {
		block := &Block{Part: part, Index: index, Bank: make([]int, len(part.Item))}
		for i, item := range part.Item {
			block.Bank[i] = matched.Bank[item]
		}
		if err := block.tabulate(job, catalog, choose); err != nil {
			return nil, err
		}
		matched.Blocks = append(matched.Blocks, block)
	}
	return &Listing{matched: matched, powers: sync.OnceValue(func() (all []powers) {
		for _, block := range matched.Blocks {
			all = append(all, newPowers(block.Space))
		}
		return all
	})}, nil
}

// Variables returns the number of blocks.
func (l *Listing) Variables() int { return len(l.matched.Blocks) }

// Variable returns an item's block.
func (l *Listing) Variable(item int) int { return l.matched.Model.Catalog().Block[item] }

// Points returns the number of a block's points.
func (l *Listing) Points(block int) int { return l.matched.Blocks[block].LogP.Points }

// Probabilities sets a row for each score of an item.
func (l *Listing) Probabilities(item int, dst Table) {
	l.matched.Blocks[l.Variable(item)].Space.Probabilities(item, dst)
}

// LogLikelihood returns the sum over the blocks.
func (l *Listing) LogLikelihood(job *work.Job) (sum float64, _ error) {
	for _, block := range l.matched.Blocks {
		loglik, err := block.Layout.Posteriors(job, block.LogP, nil)
		if err != nil {
			return 0, err
		}
		sum += loglik
	}
	return sum, nil
}

// allMoments is [View.Moments] for everyone, which lets persons with the same answers share work.
func (l *Listing) allMoments(job *work.Job, moments Moments) error {
	view := l.newView()
	for b, block := range l.matched.Blocks {
		powers := l.powers()[b]
		err := block.Means(job, powers.table, func(person int, means []float64) {
			powers.toMoments(means, moments.Means(person), moments.Variances(person))
		})
		if err != nil {
			return err
		}
		for person := 0; len(block.Person) < len(l.matched.N) && person < len(l.matched.N); person++ {
			if _, answered := slices.BinarySearch(block.Person, person); !answered {
				view.blockMoments(person, b, moments.Means(person), moments.Variances(person))
			}
		}
	}
	return nil
}

// powers tabulates x − c and (x − c)² for each dimension x of a block. The
// centre c is the middle point's value, which spares digits on a reporting scale.
type powers struct {
	dimensions []int
	centres    []float64
	table      Table
	rows       []uint32
}

func newPowers(space Space) powers {
	dimensions, values := space.Coordinates()
	p := powers{dimensions: dimensions, table: NewTable(2*len(dimensions), values.Points)}
	p.rows = kernel.Sequence(p.table.Len())
	for d := range dimensions {
		centre := values.Row(d)[values.Points/2]
		first := p.table.Row(2 * d)
		second := p.table.Row(2*d + 1)
		for point, x := range values.Row(d) {
			first[point] = x - centre
			second[point] = (x - centre) * (x - centre)
		}
		p.centres = append(p.centres, centre)
	}
	return p
}

// toMoments turns the posterior means of the table's rows into the dimensions' means and variances.
func (p powers) toMoments(expected, means, variances []float64) {
	for d, dimension := range p.dimensions {
		first := expected[2*d]
		second := expected[2*d+1]
		means[dimension] = p.centres[d] + first
		variances[dimension] = max(0, second-first*first)
	}
}

// listingView works out a block's posterior when it is first asked for.
type listingView struct {
	*Listing
	persons    []int // by block: the person whose posterior is held, or −1
	posteriors [][]float64
	scratch    []float64
}

// NewView returns a view for one goroutine.
func (l *Listing) NewView() View { return l.newView() }

func (l *Listing) newView() *listingView {
	return &listingView{
		Listing:    l,
		persons:    slices.Repeat([]int{-1}, l.Variables()),
		posteriors: make([][]float64, l.Variables()),
	}
}

func (v *listingView) Marginal(person, b int) []float64 {
	if v.persons[b] == person {
		return v.posteriors[b]
	}
	block := v.matched.Blocks[b]
	if v.posteriors[b] == nil {
		v.posteriors[b] = make([]float64, block.LogP.Width)
	}
	inBlock, answered := slices.BinarySearch(block.Person, person)
	if !answered {
		inBlock = -1
	}
	block.Layout.Posterior(block.LogP, v.matched.Data.GroupOf(person), inBlock, v.posteriors[b])
	v.persons[b] = person
	return v.posteriors[b]
}

func (v *listingView) Moments(person int, means, variances []float64) {
	for b := range v.posteriors {
		v.blockMoments(person, b, means, variances)
	}
}

func (v *listingView) blockMoments(person, b int, means, variances []float64) {
	p := v.powers()[b]
	expected := v.room(len(p.rows))
	kernel.Double.Dots(expected, p.table.Values, p.table.Width, p.rows, v.Marginal(person, b))
	p.toMoments(expected, means, variances)
}

func (v *listingView) Draw(person int, random *rand.Rand, dst []float64) {
	for b, p := range v.powers() {
		posterior := v.Marginal(person, b)[:p.table.Points]
		point := Pick(floats.CumSum(v.room(len(posterior)), posterior), random)
		for d, dimension := range p.dimensions {
			dst[dimension] = p.centres[d] + p.table.Row(2 * d)[point]
		}
	}
}

func (v *listingView) room(n int) []float64 {
	v.scratch = slices.Grow(v.scratch[:0], n)
	return v.scratch[:n]
}
