package model

import (
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Model is a fitted or typed-in model of either family. It is not changed by use.
type Model interface {
	Head() *Summary
	// Catalog lists the items.
	Catalog() *Catalog
	// Parameters returns how many parameters an item has to itself.
	Parameters(item int) int
	// Space lays one block of the model on latent points that are fine enough
	// for the given answers. It may use the block's Layout and Bank.
	Space(job *work.Job, block *Block) (Space, error)
	// Examinee returns a source of simulated persons.
	Examinee() (Examinee, error)
}

// Examinee is one simulated person at a time.
type Examinee interface {
	// Draw replaces the person by a new one from the population.
	Draw(random *rand.Rand)
	// Chance returns the probability of each score on an item, valid until the next call.
	Chance(item int) []float64
	// Truth returns the ability as a float64, or the attributes mastered as a []string.
	Truth() any
}

// Space is one block of a model, laid on latent points.
type Space interface {
	Points() int
	// Population sets the share of each point in a group of the data.
	Population(group int, dst []float64)
	// Probabilities sets a row for each score of an item of the model.
	// Workers call it at the same time.
	Probabilities(item int, dst engine.Table)
}

// Block is the answers to one block of a model.
type Block struct {
	response.Part
	Index  int
	Bank   []int // the model's index of each of the part's items
	Layout *engine.Layout
	Space  Space
	LogP   engine.Table
}

// Matched is a set of responses set against a model.
type Matched struct {
	Model Model
	Data  *response.Data
	// Bank is the model's index of each item of the data, or −1.
	Bank   []int
	Blocks []*Block
	// N and Flags give each person's number of usable answers and warnings.
	N     []int32
	Flags []response.Flags
}

// Match lays out the answers to the items that the model has.
func Match(job *work.Job, m Model, data *response.Data) (*Matched, error) {
	catalog := m.Catalog()
	bank, err := catalog.Locate(data.Items, "the source")
	if err != nil {
		return nil, err
	}
	into := slices.Repeat([]int{-1}, len(bank))
	for item, i := range bank {
		if i >= 0 {
			into[item] = catalog.Block[i]
		}
	}
	if catalog.Blocks > 1 || slices.Contains(into, -1) {
		if err := job.Hold(4*float64(data.Cells), "the responses"); err != nil {
			return nil, err
		}
	}
	matched := &Matched{Model: m, Data: data, Bank: bank, N: make([]int32, len(data.Persons)), Flags: make([]response.Flags, len(data.Persons))}
	for index, part := range data.Split(into, catalog.Blocks) {
		block := &Block{Part: part, Index: index}
		for _, item := range part.Item {
			block.Bank = append(block.Bank, bank[item])
		}
		if err := block.lay(job, m); err != nil {
			return nil, err
		}
		for i, person := range part.Person {
			matched.N[person] += int32(len(part.Answers[i]))
		}
		matched.Blocks = append(matched.Blocks, block)
	}
	for person, n := range matched.N {
		matched.Flags[person] = response.NoResponses.If(n == 0) | response.UnknownItems.If(int(n) < len(data.Answers[person]))
	}
	return matched, nil
}

func (b *Block) lay(job *work.Job, m Model) (err error) {
	categories := make([]int, len(b.Bank))
	for item, i := range b.Bank {
		categories[item] = m.Catalog().Categories[i]
	}
	if b.Layout, err = engine.NewLayout(job, b.Data, categories, m.Catalog().Points[b.Index]); err != nil {
		return err
	}
	if b.Space, err = m.Space(job, b); err != nil {
		return err
	}
	if err := b.Layout.Afford(job, b.Space.Points(), 1); err != nil {
		return err
	}
	b.LogP = engine.NewTable(b.Layout.Rows(), b.Space.Points())
	for group := range b.GroupCount() {
		b.Space.Population(group, b.LogP.Row(group))
	}
	b.Layout.Groups(b.LogP).Log()
	return job.Ranges(len(b.Bank), 256, func(_, from, to int) {
		for item := from; item < to; item++ {
			rows := b.Layout.Item(b.LogP, item)
			b.Space.Probabilities(b.Bank[item], rows)
			rows.Log()
		}
	})
}

// Means shows see the posterior mean of each row of features, for each person of
// the block, by their index in the whole data. Workers call see at the same time.
func (b *Block) Means(job *work.Job, features engine.Table, see func(person int, means []float64)) error {
	rows := kernel.Sequence(features.Len())
	// The spare room keeps two workers' results out of one cache line.
	scratch := work.NewPerWorker(job, func() *[]float64 { return new(make([]float64, len(rows), len(rows)+16)) })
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
