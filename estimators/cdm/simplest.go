package cdm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// chooseKinds replaces [Simplest] by the kind with the lowest BIC, in two steps
// (Sorrel, de la Torre, Abad & Olea 2017). It fits G-DINA, and then fits every
// rule to each item alone, with the takers' posteriors from the other answers as their priors.
func (f *fitting) chooseKinds(job *work.Job) error {
	saturated, err := f.run(job, true)
	if err != nil {
		return err
	}
	saturated = saturated.ByGroup()
	matched, err := model.Match(job, saturated, f.data)
	if err != nil {
		return err
	}
	// The fit's step for each of the model's that has a choice.
	choosing := map[int]int{}
	bytes := 0.0
	for item, inBank := range matched.Bank {
		for step := f.first[item]; step < f.first[item+1] && inBank >= 0; step++ {
			switch {
			case f.kinds[step] != Simplest:
			case len(f.needs[step]) == 1:
				f.kinds[step] = DINA // with one attribute all the rules are the same
			default:
				choosing[saturated.firstStep[inBank]+step-f.first[item]] = step
				bytes += math.Ldexp(8*float64(f.stepData.Tallies[step].N), len(f.needs[step]))
			}
		}
	}
	if err := job.Afford(2*bytes, "choosing each item's model"); err != nil {
		return err
	}
	samples, err := collectTakers(job, matched, choosing)
	if err != nil {
		return err
	}
	f.Start = saturated
	f.Starts = 1
	return job.Each(len(samples), func(_, inModel int) {
		if step, has := choosing[inModel]; has {
			f.kinds[step] = samples[inModel].simplest(job, saturated.steps[inModel].Item, f.Monotone.Holds(f.Prior))
		}
	})
}

// takers is the answers to one step.
type takers struct {
	right   []bool
	weights []float64
	// priors has, for each taker in turn, each pattern's probability without this answer, up to a factor.
	priors []float64
}

func collectTakers(job *work.Job, matched *model.Matched, wanted map[int]int) ([]takers, error) {
	m := matched.Model.(*Model)
	samples := make([]takers, len(m.steps))
	return samples, answerPass{
		size: func(step int) int {
			if _, has := wanted[step]; !has {
				return 0
			}
			return len(m.steps[step].Patterns)
		},
		look: func(joint *Joint, person, step int, dst []float64) {
			// The belief of the answer's own factor is the one that has its likelihood in it.
			if b, propagated := joint.view.(*beliefs); propagated {
				b.of(person).Cells(int(b.VectorOf[step]), dst)
			} else {
				joint.Patterns(person, m.steps[step].needs, dst)
			}
		},
		add: func(answer response.Cell, weight float64, posterior []float64) {
			s := &samples[answer.Item()]
			s.right = append(s.right, answer.Score() == 1)
			s.weights = append(s.weights, weight)
			for pattern, p := range posterior {
				likelihood := math.Abs(float64(1-answer.Score()) - m.steps[answer.Item()].Chance(pattern))
				s.priors = append(s.priors, p/max(likelihood, rule.Margin))
			}
		},
	}.run(job, matched)
}

func (s *takers) simplest(job *work.Job, saturated *Item, monotone bool) Kind {
	best := DINA
	lowest := math.Inf(1)
	for _, kind := range Kinds {
		r := rule.New(kind, len(saturated.Attributes), monotone)
		bic := -2*s.maximise(job, r, saturated) + float64(r.Size())*math.Log(max(floats.Sum(s.weights), 2))
		if bic < lowest {
			best = kind
			lowest = bic
		}
	}
	return best
}

// maximise returns the highest log-likelihood under a rule, by EM.
func (s *takers) maximise(job *work.Job, r rule.Rule, start *Item) float64 {
	// BIC's charges are whole units, so this precision is ample.
	const precision, mostSteps = 0.005, 200
	patterns := len(start.Patterns)
	x := make([]float64, r.Size())
	p := make([]float64, r.Cells())
	r.Start(x, start.Chance)
	byPattern := rule.NewCounts(patterns)
	byCell := rule.NewCounts(r.Cells())
	likelihoods := rule.NewCounts(patterns)
	before := math.Inf(-1)
	for step := 1; ; step++ {
		r.Probabilities(x, p)
		for pattern := range patterns {
			likelihoods.Right[pattern] = p[r.Cell(pattern)]
			likelihoods.Wrong[pattern] = 1 - p[r.Cell(pattern)]
		}
		loglik := s.expect(likelihoods, byPattern)
		if loglik-before < precision || step == mostSteps || job.Err() != nil {
			return loglik
		}
		before = loglik
		clear(byCell.Right)
		clear(byCell.Wrong)
		for pattern := range patterns {
			byCell.Right[r.Cell(pattern)] += byPattern.Right[pattern]
			byCell.Wrong[r.Cell(pattern)] += byPattern.Wrong[pattern]
		}
		r.Maximise(x, byCell)
	}
}

// expect sets the expected answers with each pattern, and returns the log-likelihood.
func (s *takers) expect(likelihoods, counts rule.Counts) (loglik float64) {
	clear(counts.Right)
	clear(counts.Wrong)
	patterns := len(counts.Right)
	for i, weight := range s.weights {
		prior := s.priors[i*patterns:][:patterns]
		likelihood := likelihoods.Wrong
		sums := counts.Wrong
		if s.right[i] {
			likelihood = likelihoods.Right
			sums = counts.Right
		}
		marginal := floats.Dot(prior, likelihood)
		loglik += weight * math.Log(marginal)
		floats.AddScaled(sums, weight/marginal, prior)
	}
	floats.Mul(counts.Right, likelihoods.Right)
	floats.Mul(counts.Wrong, likelihoods.Wrong)
	return loglik
}
