package kt

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// leastSignal is the gain in log-likelihood under which learners cannot be told apart. Twice it is
// beyond the 99th percentile of χ² on the few degrees of freedom that the dynamics have in such data.
const leastSignal = 6

// report writes the estimate into the model.
func (f *fit) report(m *Model, estimate engine.Estimate, skipErrors bool) error {
	everywhere := response.NotConverged.If(!estimate.Termination.Converged()) |
		response.NoSignal.If(f.tuner.signal(f.dynamics) < leastSignal)
	m.Dynamics = f.dynamics
	m.Dynamics.ItemSD = math.Sqrt(f.priors.item[easiness])
	m.SwitchShare = f.bank.switchShare
	f.reportItems(m, everywhere)
	f.reportSkills(m, everywhere)
	if !skipErrors {
		f.reportErrors(m)
	}
	m.Summary = m.impliedSummary()
	m.NParameters = int(math.Round(f.system.determined())) + len(f.tuner.dials)
	m.SetEstimate(f.log.Data, f.passer.total.loglik, estimate)
	return m.prepare()
}

func (f *fit) reportItems(m *Model, everywhere response.Flags) {
	for j := range m.Items {
		item := &m.Items[j]
		var tally response.Tally
		if j < len(f.log.Tallies) {
			tally = f.log.Tallies[j]
		}
		item.N = tally.N
		item.setEffects(f.bank.items[j].effects)
		item.Spread = math.Sqrt(f.bank.items[j].variance)
		item.SEB = model.Unknown
		item.Flags |= everywhere | tally.Flags()
		if item.Flags.Has(response.FewResponses) {
			item.Flags &^= response.Constant // a few answers are often all alike
		}
		// A slope within two standard errors of 0 is flat.
		margin := 2 * math.Sqrt(f.system.items[j].covariance[slope][slope])
		item.Flags |= response.NegativeSlope.If(item.A < 0) | response.Flat.If(math.Abs(item.A) < margin)
	}
}

// vagueGain is the standard error beyond which a skill's own answers say nothing of use about its gain.
const vagueGain = 0.25

func (f *fit) reportSkills(m *Model, everywhere response.Flags) {
	// Only the differences in tries among one item's takers tell gain from difficulty.
	information := make([]float64, len(m.Skills))
	difficulties := make([][]float64, len(m.Skills))
	for j, item := range m.Items {
		h := fromTriangle(&f.passer.total.information[j])
		set := &f.bank.sets[f.bank.items[j].set]
		for _, k := range set.skills {
			m.Skills[k].N += item.N
			if h[easiness][easiness] > 0 {
				difficulties[k] = append(difficulties[k], float64(item.B))
				within := h[gain][gain] - h[gain][easiness]*h[gain][easiness]/h[easiness][easiness]
				information[k] += set.share * set.share * within
			}
		}
	}
	for k := range m.Skills {
		skill := &m.Skills[k]
		skill.setEffects(f.bank.skills[k])
		skill.Difficulty = skill.B
		if difficulties[k] != nil {
			skill.Difficulty = stat.Mean(difficulties[k], nil)
		}
		skill.Flags = everywhere | response.Tally{N: skill.N, Scores: []float64{1, 1}}.Flags()
		skill.Flags |= response.NotIdentified.If(skill.N > 0 && information[k] < 1/(vagueGain*vagueGain))
	}
}

// determined returns the number of parameters that the data determine, in place of the priors.
func (s *system) determined() float64 {
	count := 0.0
	for c, prior := range overallVariances {
		count += 1 - s.overall[c][c]/prior
	}
	for k := range s.skills {
		for c, prior := range s.priors.skill {
			count += 1 - s.skills[k][c][c]/prior
		}
	}
	for j := range s.items {
		for c, prior := range s.priors.ofItem(j) {
			count += 1 - s.items[j].covariance[c][c]/prior
		}
	}
	return count
}

// reportErrors adds up the variance of a difficulty: the item's own, what it takes from its skills'
// effects and from the overall ones, and that of the mean ability of the learners who set its origin.
func (f *fit) reportErrors(m *Model) {
	s := f.system
	overall := s.marginalOverall()
	learners := f.learnersOfSkills()
	rates := f.bank.rates
	ofEveryone := (rates.general + rates.slowForm) / f.log.Respondents()
	design := f.log.DesignEffect(func(int) bool { return true })
	for j := range m.Items {
		// How the easiness follows its set's effects.
		follows := effects{easiness: 1}
		follows.addScaled(-1, &s.items[j].takesUp[easiness])

		set := &f.bank.sets[f.bank.items[j].set]
		variance := s.items[j].covariance[easiness][easiness]
		var followsOverall effects
		ofLearners := ofEveryone
		for _, k := range set.skills {
			variance += set.share * set.share * s.skills[k].quadratic(&follows)
			for c, x := range s.skills[k].times(&follows) {
				followsOverall[c] += set.share * x / f.priors.skill[c]
			}
			if learners[k] > 0 {
				ofLearners += set.share * set.share * (rates.skill + rates.skillForm) / learners[k]
			}
		}
		variance += overall.quadratic(&followsOverall) + m.Items[j].A*m.Items[j].A*ofLearners
		m.Items[j].SEB = model.Number(math.Sqrt(design * variance))
	}
}

// marginalOverall returns the covariance of the overall effects with the skills' departures integrated
// out. With Λ their prior precision and C their covariance, each skill gives the information Λ − Λ·C·Λ.
func (s *system) marginalOverall() matrix {
	var information matrix
	for k := range s.skills {
		for row, prior := range s.priors.skill {
			information[row][row] += 1 / prior
			for column, other := range s.priors.skill {
				information[row][column] -= s.skills[k][row][column] / (prior * other)
			}
		}
	}
	return information.covariance(overallVariances[:])
}

// learnersOfSkills returns the weighted number of persons who tried each skill.
func (f *fit) learnersOfSkills() []float64 {
	learners := make([]float64, len(f.bank.skills))
	counted := make([]int, len(learners)) // the last person, from 1
	for person, answers := range f.log.Answers {
		for _, cell := range answers {
			for _, k := range f.bank.skillsOf(cell.Item()) {
				if counted[k] != person+1 {
					counted[k] = person + 1
					learners[k] += f.log.Weight(person)
				}
			}
		}
	}
	return learners
}
