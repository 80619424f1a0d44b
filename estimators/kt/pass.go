package kt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/work"
)

// leaveOut takes an answer's own share out of what is believed of its item's easiness, as expectation propagation
// does (Minka 2001). A thin item would otherwise predict its own answers, and the dynamics would be tuned to that.
// It returns the change in the mean and the variance of the log-odds.
//
// The easiness b with the answer and b′ without it satisfy b = b′ + v′·g(b′), and g(b′) ≈ g(b) + h·(b − b′).
func (f *forecast) leaveOut(answer, weight, variance float64) (change belief) {
	// No item has so little else behind it that one answer is half of its precision.
	const mostShare = 0.4
	score, information := f.derivatives(answer)
	weight = min(weight, 1) // of several persons with the same answers, one is left out
	// Under this variance, which some 150 answers give, the first order is enough.
	const thickBelow = 0.05
	if variance < thickBelow {
		change.mean = -weight * score * variance
		f.move(change)
		return change
	}
	share := min(mostShare, weight*information*variance)
	// From 1/v = 1/v′ + h/(1 − h·v′), to the second order in h·v.
	inflation := 1 / (1 - share*(1+share))
	without := variance * inflation
	change = belief{mean: -weight * score * without * inflation, variance: without - variance}
	f.move(change)
	return change
}

// move adds to the mean and the variance of the log-odds.
func (f *forecast) move(change belief) {
	f.logOdds.mean += change.mean
	f.logOdds.variance += change.variance
	if change.variance == 0 {
		f.chance = logistic(f.kappa * f.logOdds.mean)
		return
	}
	f.chance, f.kappa = chanceOf(f.logOdds)
}

// triangleSize is the number of elements of a symmetric matrix of the effects.
const triangleSize = effectCount * (effectCount + 1) / 2

// sums is what a pass through the log finds of each item: the derivatives of its answers' log-likelihood in the
// effects, with the covariates taken as given. Each covariate is known before its answer, so the scores have mean 0.
type sums struct {
	loglik float64
	scores []effects
	// information holds lower triangles, row by row. It is nil until a pass asks for it.
	information [][triangleSize]float64
}

func (s *sums) reset(items int, withInformation bool) {
	if s.scores == nil {
		s.scores = make([]effects, items)
		s.information = make([][triangleSize]float64, items)
	}
	s.loglik = 0
	clear(s.scores)
	if withInformation {
		clear(s.information)
	}
}

func (s *sums) add(other *sums, withInformation bool) {
	s.loglik += other.loglik
	for item := range s.scores {
		s.scores[item].addScaled(1, &other.scores[item])
		if withInformation {
			floats.Add(s.information[item][:], other.information[item][:])
		}
	}
}

// centre takes what all items have in common out of the scores of the loadings. The overall size of each part
// of the ability is for the dynamics to set, and only the skills' and items' departures from it are effects.
func (s *sums) centre() {
	for _, c := range loadings {
		diagonal := c * (c + 3) / 2
		var score, information float64
		for item := range s.scores {
			score += s.scores[item][c]
			information += s.information[item][diagonal]
		}
		for item := 0; information > 0 && item < len(s.scores); item++ {
			s.scores[item][c] -= score / information * s.information[item][diagonal]
		}
	}
}

// passer makes passes through a log.
type passer struct {
	job  *work.Job
	log  practiceLog
	bank *bank
	// bounds divides the persons into parts with about equal numbers of answers.
	bounds  []int
	workers work.PerWorker[passWorker]
	total   sums
}

type passWorker struct {
	learner *learner
	sums    sums
}

func newPasser(job *work.Job, log practiceLog, b *bank) (*passer, error) {
	// Each part has sums of its own for every item, so it should have several answers to each.
	const answersPerItem, mostParts = 16, 16
	parts := min(mostParts, max(2, log.Cells/(answersPerItem*len(b.items))))
	copies := 1 + min(parts, job.Threads)
	const bytesPerItem = 8 * (effectCount + triangleSize)
	if err := job.Hold(bytesPerItem*float64(copies)*float64(len(b.items)), "the items' sums"); err != nil {
		return nil, err
	}
	p := &passer{job: job, log: log, bank: b, bounds: []int{0}}
	p.workers = work.NewPerWorker(job, func() *passWorker { return &passWorker{learner: newLearner(b)} })
	cells := 0
	for person, answers := range log.Answers {
		cells += len(answers)
		if cells*parts >= len(p.bounds)*log.Cells && len(p.bounds) < parts {
			p.bounds = append(p.bounds, person+1)
		}
	}
	p.bounds = append(p.bounds, len(log.Answers))
	return p, nil
}

// pass sets the totals. The information changes little from pass to pass, and is kept unless asked for afresh.
func (p *passer) pass(withInformation bool) error {
	p.total.reset(len(p.bank.items), withInformation)
	return p.job.Ordered(len(p.bounds)-1, func(worker, part int) {
		w := p.workers.Get(worker)
		w.sums.reset(len(p.bank.items), withInformation)
		for person := p.bounds[part]; person < p.bounds[part+1] && p.job.Err() == nil; person++ {
			p.addPerson(w, person, withInformation)
		}
	}, func(worker, _ int) {
		p.total.add(&p.workers.Get(worker).sums, withInformation)
	})
}

func (p *passer) addPerson(w *passWorker, person int, withInformation bool) {
	weight := p.log.Weight(person)
	l := w.learner
	l.reset()
	var f forecast
	var likelihood logProduct
	for i, cell := range p.log.Answers[person] {
		p.log.step(l, person, i, &f)
		answer := float64(cell.Score())
		change := f.leaveOut(answer, weight, l.items[f.item].variance)
		variance := l.items[f.item].variance + change.variance
		likelihood.multiply(1 - math.Abs(answer-f.chance))

		// The answer's own factor on the easiness is normal, with the precision h/(1 − h·v′). These are its
		// derivatives at the present easiness.
		score, information := f.derivatives(answer)
		scale := weight / (1 - information*variance)
		information *= scale
		score = score*scale + information*change.mean

		w.sums.scores[f.item].addScaled(score, &f.covariates)
		if withInformation {
			addOuter(&w.sums.information[f.item], information, &f.covariates)
		}
		l.observe(&f, answer)
	}
	w.sums.loglik += weight * likelihood.log()
}

// addOuter adds scale·z·zᵀ to a lower triangle.
func addOuter(triangle *[triangleSize]float64, scale float64, z *effects) {
	rest := triangle[:]
	for row := range z {
		scaled := scale * z[row]
		for column, x := range z[:row+1] {
			rest[column] += scaled * x
		}
		rest = rest[row+1:]
	}
}

// logProduct is the logarithm of a product of chances, which takes few logarithms. The zero value is ln 1.
type logProduct struct{ sum, product float64 }

func (p *logProduct) multiply(chance float64) {
	const nearUnderflow = 1e-250
	if p.product < nearUnderflow {
		p.sum = p.log()
		p.product = 1
	}
	p.product *= chance
}

func (p *logProduct) log() float64 {
	if p.product == 0 {
		return p.sum
	}
	return p.sum + math.Log(p.product)
}
