package cdm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// FitOptions chooses the model and how it is estimated. The zero value is the
// saturated G-DINA with free class proportions.
type FitOptions struct {
	engine.Control
	Model     Kind
	Link      Link
	Monotone  bool
	Classes   Classes
	Hierarchy []Prerequisite
	Prior     model.Prior
	// Start gives starting values. Starts is the number of seeded starts; by default it follows the data.
	Start  *Model
	Starts int
	Seed   uint64
	// SkipErrors leaves out the standard errors.
	SkipErrors bool
}

// Fit estimates the items' parameters and the population by marginal maximum likelihood.
func Fit(job *work.Job, data *response.Data, q *QMatrix, options FitOptions) (*Model, error) {
	options.Model, options.Classes = cmp.Or(options.Model, GDINA), cmp.Or(options.Classes, Estimated)
	needs, err := checkInput(data, q, options)
	if err != nil {
		return nil, err
	}
	requirements, err := q.requirements(options.Hierarchy)
	if err != nil {
		return nil, err
	}
	answered := slices.Clone(needs)
	for item, tally := range data.Tallies {
		if tally.N == 0 {
			answered[item] = nil
		}
	}
	blocks, err := partition(len(q.Attributes), answered, requirements, options.Classes == Blocks)
	if err != nil {
		return nil, err
	}
	parts, results, share := split(data, answered, blocks), make([]*fittedBlock, len(blocks)), job.Share(len(blocks))
	err = job.Try(len(blocks), func(_, b int) error {
		s, err := newStructure(share, parts[b], q, blocks[b], needs, requirements, options)
		if err == nil {
			results[b], err = s.estimate(share)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return assemble(data, q, needs, results, options)
}

func checkInput(data *response.Data, q *QMatrix, options FitOptions) (needs [][]int, err error) {
	switch {
	case data.Responses() == 0:
		return nil, model.ErrNoResponses
	case data.Groups != nil:
		return nil, errors.New("a diagnosis model has no groups; fit each group by itself")
	case len(options.Hierarchy) > 0 && options.Classes == Independent:
		return nil, errors.New("attributes in a hierarchy= are not independent; use classes=estimate, uniform or blocks")
	}
	if err := data.CheckRange(func(int) int { return 2 }, "a diagnosis model", ""); err != nil {
		return nil, err
	}
	if needs, err = q.needsOf(data); err != nil {
		return nil, err
	}
	for item, needed := range needs {
		if len(needed) > MaxItemAttributes && !options.Model.Gated() {
			return nil, fmt.Errorf("item %s: %w", data.Items[item], tooManyAttributes(options.Model, len(needed)))
		}
	}
	if options.Start != nil {
		if _, err := options.Start.catalog.Locate(data.Items, "the source"); err != nil {
			return nil, fmt.Errorf("start=: %w", err)
		}
	}
	return needs, nil
}

func split(data *response.Data, needs, blocks [][]int) []response.Part {
	blockOf := map[int]int{}
	for b, attributes := range blocks {
		for _, attribute := range attributes {
			blockOf[attribute] = b
		}
	}
	into := slices.Repeat([]int{-1}, len(needs))
	for item, needed := range needs {
		if needed != nil {
			into[item] = blockOf[needed[0]]
		}
	}
	return data.Split(into, len(blocks))
}

func (s *structure) estimate(job *work.Job) (*fittedBlock, error) {
	estimate, err := s.explore(job)
	if err != nil {
		return nil, err
	}
	r, err := s.refine(job, estimate)
	if err != nil {
		return nil, err
	}
	if x := r.reorient(r.X); x != nil {
		r.X = x
		if r, err = s.refine(job, r.Estimate); err != nil {
			return nil, err
		}
	}
	return r.conclude()
}
