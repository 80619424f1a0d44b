package model

import (
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// A block is a part of a model that is independent of the rest: some dimensions, and the items that measure them.

// Space is one block of a model, laid on latent points.
type Space interface {
	Points() int
	// Population sets the share of each point in a group of the data.
	Population(group int, dst []float64)
	// Probabilities sets a row for each score of an item of the model.
	// Workers call it at the same time.
	Probabilities(item int, dst Table)
	// Coordinates returns the block's dimensions, as indices into the catalog's,
	// and a row for each with its value at every point.
	Coordinates() (dimensions []int, values Table)
}

// Block is the answers to one block of a model.
type Block struct {
	response.Part
	Index  int
	Bank   []int // the model's index of each of the part's items
	Layout *engine.Layout
	Space  Space
	LogP   Table
}

// ChooseSpace lays one block of a model on latent points that are fine enough
// for its answers. It may use the block's Layout and Bank.
type ChooseSpace func(job *work.Job, block *Block) (Space, error)

// itemsPerTask is enough items to repay handing them to a worker.
const itemsPerTask = 256

// tabulate sets the block's Layout, Space and LogP.
func (b *Block) tabulate(job *work.Job, catalog *Catalog, choose ChooseSpace) (err error) {
	categories := make([]int, len(b.Bank))
	for item, inBank := range b.Bank {
		categories[item] = catalog.Categories[inBank]
	}
	b.Layout, err = engine.NewLayout(job, b.Data, categories, catalog.Points[b.Index])
	if err != nil {
		return err
	}
	b.Space, err = choose(job, b)
	if err != nil {
		return err
	}
	if err := b.Layout.Afford(job, b.Space.Points(), 1); err != nil {
		return err
	}
	b.LogP = NewTable(b.Layout.Rows(), b.Space.Points())
	for group := range b.GroupCount() {
		b.Space.Population(group, b.LogP.Row(group))
	}
	b.Layout.Groups(b.LogP).Log()
	return job.Ranges(len(b.Bank), itemsPerTask, func(_, from, to int) {
		for item := from; item < to; item++ {
			rows := b.Layout.Item(b.LogP, item)
			b.Space.Probabilities(b.Bank[item], rows)
			rows.Log()
		}
	})
}

// Means shows see the posterior mean of each row of features, for each person of
// the block, by their index in the whole data. Workers call see at the same time.
func (b *Block) Means(job *work.Job, features Table, see func(person int, means []float64)) error {
	rows := kernel.Sequence(features.Len())
	// The spare room keeps two workers' results out of one cache line.
	const spare = 16
	scratch := work.NewPerWorker(job, func() *[]float64 { return new(make([]float64, len(rows), len(rows)+spare)) })
	_, err := b.Layout.Posteriors(job, b.LogP, func(worker, person int, weights []float64, scale float64) {
		means := *scratch.Get(worker)
		kernel.Double.Dots(means, features.Values, features.Width, rows, weights)
		for i := range means {
			means[i] *= scale
		}
		see(b.Person[person], means)
	})
	return err
}
