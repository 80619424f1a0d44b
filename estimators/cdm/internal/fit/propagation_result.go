package fit

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/propagate"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// survey is the last pass over the persons, whose messages it settles as
// finely as scoring does. It finds the log-likelihood, each pattern's takers, and the information on each item.
type survey struct {
	*propagation
	result *Result
	// crossProducts is, for each item, Σ s·sᵀ over its answers, where s is the score on the cells' probabilities.
	crossProducts []engine.Symmetric
}

// surveyed is a batch's share of the survey: for each answer in turn, the beliefs in its cells and then in its
// patterns.
type surveyed struct {
	loglik  float64
	beliefs []float64
}

func (b *propagation) conclude(estimate engine.Estimate) (*Result, error) {
	s := survey{propagation: b, result: &Result{
		Estimate:        estimate,
		Parameters:      b.itemParameters() + b.ability.Free(),
		Items:           b.results(estimate.X),
		ItemsStandAlone: !b.SkipErrors,
		Ability:         new(b.ability.Model(b.population(estimate.X))),
		Ambiguous:       b.gatedOnly(),
	}}
	if _, err := b.setParameters(estimate.X); err != nil {
		return nil, err
	}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	const personsPerBatch = 64
	persons := len(b.Data.Answers)
	batch := func(i int) engine.Span {
		return engine.Span{From: i * personsPerBatch, To: min(persons, (i+1)*personsPerBatch)}
	}
	parts := work.NewPerWorker(b.job, func() *surveyed { return &surveyed{} })
	err := b.job.Ordered((persons+personsPerBatch-1)/personsPerBatch,
		func(w, i int) { s.look(b.workers.Get(w).Solver, batch(i), parts.Get(w)) },
		func(w, i int) { s.add(batch(i), parts.Get(w)) })
	if err != nil || b.SkipErrors {
		return s.result, err
	}
	if err := b.each(s.toParameters); err != nil {
		return nil, err
	}
	return s.result, b.invertAlone(s.result, s.crossProducts)
}

func (s *survey) prepare() error {
	squares := 0.0
	for item, shape := range s.shapeOf {
		if len(shape.needs) <= MostListedAttributes {
			s.result.Items[item].Persons = make([]float64, 1<<len(shape.needs))
		}
		squares += float64(shape.Cells()) * float64(shape.Cells())
	}
	if s.SkipErrors {
		return nil
	}
	if err := s.job.Afford(8*squares, "standard errors (see se=off)"); err != nil {
		return err
	}
	for _, shape := range s.shapeOf {
		s.crossProducts = append(s.crossProducts, engine.NewSymmetric(shape.Cells()))
	}
	return nil
}

// extraPatterns returns the number of an item's patterns if they are listed and are not its cells, and otherwise 0.
func (s *survey) extraPatterns(item int) int {
	if patterns := len(s.result.Items[item].Persons); patterns > s.shapeOf[item].Cells() {
		return patterns
	}
	return 0
}

func (s *survey) look(solver *propagate.Solver, batch engine.Span, part *surveyed) {
	part.loglik = 0
	part.beliefs = part.beliefs[:0]
	room := func(n int) []float64 {
		part.beliefs = append(part.beliefs, make([]float64, n)...)
		return part.beliefs[len(part.beliefs)-n:]
	}
	for person := batch.From; person < batch.To && s.job.Err() == nil; person++ {
		answers := s.Data.Answers[person]
		solver.Resume(&s.graphs[person], &s.parameters.Population.Weights[s.Data.GroupOf(person)])
		part.loglik += s.Data.Weight(person) * solver.LogLikelihood()
		for _, answer := range answers {
			item := answer.Item()
			shape := s.shapeOf[item]
			both := room(shape.Cells() + s.extraPatterns(item))
			cells := both[:shape.Cells()]
			patterns := both[shape.Cells():]
			solver.Cells(int(s.network.VectorOf[item]), cells)
			if len(patterns) > 0 {
				solver.Patterns(shape.needs, patterns)
				rescaleToCells(shape, patterns, cells)
			}
		}
	}
}

// rescaleToCells makes the patterns on each side of a gate add up to the belief in that side, which is the more
// accurate.
func rescaleToCells(gate rule.Rule, patterns, cells []float64) {
	var totals [2]float64
	for pattern, p := range patterns {
		totals[gate.Cell(pattern)] += p
	}
	for pattern, p := range patterns {
		if cell := gate.Cell(pattern); p > 0 {
			patterns[pattern] = cells[cell] * p / totals[cell]
		}
	}
}

func (s *survey) add(batch engine.Span, part *surveyed) {
	s.result.LogLik += part.loglik
	beliefs := part.beliefs
	for person := batch.From; person < batch.To && s.job.Err() == nil; person++ {
		weight := s.Data.Weight(person)
		for _, answer := range s.Data.Answers[person] {
			item := answer.Item()
			cells := s.shapeOf[item].Cells()
			both := beliefs[:cells+s.extraPatterns(item)]
			beliefs = beliefs[len(both):]
			persons := s.result.Items[item].Persons
			floats.AddScaled(persons, weight, both[len(both)-len(persons):])
			if !s.SkipErrors {
				s.addScore(answer, weight, both[:cells])
			}
		}
	}
}

// addScore turns the beliefs in an item's cells into an answer's score, belief/p if right and −belief/(1 − p) if wrong.
func (s *survey) addScore(answer response.Cell, weight float64, scores []float64) {
	for cell, p := range s.p[answer.Item()] {
		scores[cell] /= p - float64(1-answer.Score())
	}
	sum := s.crossProducts[answer.Item()]
	for i, score := range scores {
		floats.AddScaled(sum.Values[i*sum.N:][:i+1], weight*score, scores[:i+1])
	}
}

// toParameters carries an item's information from its cells to its parameters: Gᵀ·I·G for the gradients G.
func (s *survey) toParameters(item int, shape *shape) {
	gradients := s.gradients(item, s.result.X)
	byCell := s.crossProducts[item]
	half := engine.NewTable(shape.Cells(), shape.Size()) // I·G
	information := engine.NewSymmetric(shape.Size())
	for k := range shape.Size() {
		for cell := range shape.Cells() {
			g := gradients.Row(cell)[k]
			for other := 0; g != 0 && other < shape.Cells(); other++ {
				half.Row(other)[k] += *byCell.At(other, cell) * g
			}
		}
	}
	for cell := range shape.Cells() {
		for k, g := range gradients.Row(cell) {
			if g != 0 {
				floats.AddScaled(information.Values[k*information.N:][:k+1], g, half.Row(cell)[:k+1])
			}
		}
	}
	s.crossProducts[item] = information
}
