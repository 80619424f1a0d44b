package kt

import (
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// posterior is the belief about each learner after their last answer. An item's log-odds depend on what the learner
// did last as well as on their abilities, so the variable of each item is simply its answer, if it came next.
type posterior struct {
	job  *work.Job
	bank *bank
	log  practiceLog
}

// Condition takes each person's answers to run from first to last.
func (m *Model) Condition(job *work.Job, matched *model.Matched) (model.Posterior, error) {
	p := m.posterior(job, matched)
	return p, p.log.check()
}

func (m *Model) posterior(job *work.Job, matched *model.Matched) *posterior {
	return &posterior{job: job, bank: &m.bank, log: newPracticeLog(matched.Data, matched.Bank)}
}

// Trace returns, parallel to the data's Answers, the chance that was given to a right
// answer before it was seen. It is NaN for an item that the model lacks.
func (m *Model) Trace(job *work.Job, matched *model.Matched) ([][]float64, error) {
	return m.posterior(job, matched).trace(job)
}

func (p *posterior) trace(job *work.Job) ([][]float64, error) {
	if err := job.Hold(8*float64(p.log.Cells), "the predictions"); err != nil {
		return nil, err
	}
	chances := make([][]float64, len(p.log.Answers))
	learners := work.NewPerWorker(job, func() *learner { return newLearner(p.bank) })
	const personsPerTask = 16
	return chances, job.Ranges(len(chances), personsPerTask, func(worker, from, to int) {
		for person := from; person < to; person++ {
			own := slices.Repeat([]float64{math.NaN()}, len(p.log.Answers[person]))
			p.log.follow(learners.Get(worker), person, func(i int, chance float64) { own[i] = chance })
			chances[person] = own
		}
	})
}

func (p *posterior) Variables() int        { return len(p.bank.items) }
func (p *posterior) Variable(item int) int { return item }
func (p *posterior) Points(int) int        { return 2 }

func (p *posterior) Probabilities(_ int, dst model.Table) {
	copy(dst.Row(0), []float64{1, 0})
	copy(dst.Row(1), []float64{0, 1})
}

// LogLikelihood is the sum of ln P(answer | the earlier ones).
func (p *posterior) LogLikelihood(job *work.Job) (sum float64, _ error) {
	chances, err := p.trace(job)
	for person := range chances {
		for i, chance := range chances[person] {
			if !math.IsNaN(chance) {
				sum += p.log.Weight(person) * logChance(chance, p.log.Answers[person][i].Score())
			}
		}
	}
	return sum, err
}

func (p *posterior) NewView() model.View { return p.newView() }

func (p *posterior) newView() *view {
	return &view{posterior: p, learner: newLearner(p.bank), person: -1, kept: map[int]*state{}}
}

// view follows a learner through their answers when they are asked for.
type view struct {
	*posterior
	learner *learner
	person  int
	// kept has nil for a person who was asked for once, and the state of one who was
	// asked for again after others, as in a join to a log that is in order of time.
	kept     map[int]*state
	marginal [kernel.Block]float64
	next     forecast
}

// of returns the filter after a person's last answer.
func (v *view) of(person int) *learner {
	if person == v.person {
		return v.learner
	}
	v.person = person
	kept, returning := v.kept[person]
	if kept != nil {
		v.learner.restore(kept)
		return v.learner
	}
	v.log.follow(v.learner, person, nil)
	if returning && v.job.Hold(v.learner.bytes(), "the learners' states") == nil {
		kept = v.learner.snapshot()
	}
	v.kept[person] = kept
	return v.learner
}

func (s *state) bytes() float64 {
	return float64(len(s.skills)*int(unsafe.Sizeof(skillState{})) + len(s.pairs)*int(unsafe.Sizeof(pairState{})))
}

// Forecast gives as information ½·h·v, where h is that in the log-odds and v the variance
// that the learner adds to them. This is the mutual information to the first order.
func (v *view) Forecast(person, item int) (chance, information float64) {
	v.of(person).forecast(item, &v.next)
	_, h := v.next.derivatives(0)
	return v.next.chance, h * max(0, v.next.logOdds.variance-v.bank.items[item].variance) / 2
}

func (v *view) Typical(person int, chances []float64) {
	for skill := range chances {
		chances[skill] = v.of(person).mastery(skill).P
	}
}

func (v *view) Marginal(person, item int) []float64 {
	chance, _ := v.Forecast(person, item)
	v.marginal[0] = 1 - chance
	v.marginal[1] = chance
	return v.marginal[:]
}

// Moments gives each skill's theta.
func (v *view) Moments(person int, means, variances []float64) {
	for skill := range means {
		mastery := v.of(person).mastery(skill)
		means[skill] = mastery.Theta
		variances[skill] = mastery.SE * mastery.SE
	}
}

func (v *view) Draw(person int, random *rand.Rand, dst []float64) {
	l := v.of(person)
	general := math.Sqrt(l.general.variance) * random.NormFloat64()
	form := math.Sqrt(l.slowForm.variance) * random.NormFloat64()
	for skill := range dst {
		s := l.standing(skill)
		dst[skill] = s.mean + s.onGeneral*general + s.onForm*form + math.Sqrt(s.ownVariance)*random.NormFloat64()
	}
}
