package kt

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/work"
)

const (
	// sampleAnswers is how many answers the dynamics are tuned on. A dozen numbers need no more.
	sampleAnswers = 120_000
	// longestSample is how many of them may come from one person.
	longestSample = 5000
	// dialPriorSD is that of the logarithm of each dial about its usual value. It matters only in a small log.
	dialPriorSD = 1.0
)

// tuner raises the likelihood of each answer given the earlier ones by turning the dials of [Dynamics].
type tuner struct {
	job   *work.Job
	log   practiceLog
	bank  *bank
	dials []dial

	persons []int
	// The sample's answers, and their persons' weights.
	answers []int
	weights []float64
	// cavities holds the change in the log-odds that leaves each answer out of its item.
	cavities []belief
	// chances holds their predictions under the present dynamics, and then with each dial turned a little.
	chances [][]float64
}

func newTuner(job *work.Job, log practiceLog, b *bank) *tuner {
	t := &tuner{job: job, log: log, bank: b}
	for _, dial := range dials {
		unused := dial.kind == timeDial && log.times == nil || dial.name == "pair_sd" && !log.Repeats
		if !unused {
			t.dials = append(t.dials, dial)
		}
	}
	for _, person := range byLot(log) {
		if len(t.answers) >= sampleAnswers {
			break
		}
		t.persons = append(t.persons, person)
		for i := range t.length(person) {
			t.answers = append(t.answers, log.Answers[person][i].Score())
			t.weights = append(t.weights, log.Weight(person))
		}
	}
	t.cavities = make([]belief, len(t.answers))
	for range 1 + len(t.dials) {
		t.chances = append(t.chances, make([]float64, len(t.answers)))
	}
	return t
}

// byLot orders the persons by a hash of their ids, so that the sample does not depend on the order of the rows.
func byLot(log practiceLog) []int {
	persons := make([]int, len(log.Persons))
	lots := make([]uint32, len(persons))
	for person, id := range log.Persons {
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(id.Key())) // a hash never fails to write
		persons[person] = person
		// The odd multiplier carries the last characters, in which ids differ, into the high bits.
		lots[person] = hash.Sum32() * 0x9e3779b1
	}
	slices.SortStableFunc(persons, func(a, b int) int { return cmp.Compare(lots[a], lots[b]) })
	return persons
}

func (t *tuner) length(person int) int { return min(longestSample, len(t.log.Answers[person])) }

// leaveOut works out what each of the sample's answers has added to its item, under the bank's own dynamics. That
// must stay as it is while the dials turn, or they would be turned to leave more of each answer in its own prediction.
func (t *tuner) leaveOut() {
	t.run(t.bank, func(at int, f *forecast) {
		t.cavities[at] = f.leaveOut(float64(t.answers[at]), t.weights[at], t.bank.items[f.item].variance)
	})
}

// predict sets the chance of each of the sample's answers under some dynamics.
func (t *tuner) predict(d Dynamics, chances []float64) {
	b := *t.bank
	b.rates = d.rates()
	t.run(&b, func(at int, f *forecast) {
		f.move(t.cavities[at])
		chances[at] = f.chance
	})
}

// run follows the sample's persons. Each forecast is shown to see, which must set its chance.
func (t *tuner) run(b *bank, see func(at int, f *forecast)) {
	l := newLearner(b)
	var f forecast
	at := 0
	for _, person := range t.persons {
		l.reset()
		for i := range t.length(person) {
			t.log.step(l, person, i, &f)
			see(at, &f)
			l.observe(&f, float64(t.answers[at]))
			at++
		}
	}
}

func (t *tuner) loglik(chances []float64) (sum float64) {
	for at, chance := range chances {
		sum += t.weights[at] * logChance(chance, t.answers[at])
	}
	return sum
}

// fromUsual returns the logarithm of each dial over its usual value, in SDs of the prior.
func (t *tuner) fromUsual(d Dynamics) []float64 {
	distances := make([]float64, len(t.dials))
	for i, dial := range t.dials {
		distances[i] = math.Log(*dial.of(&d)/dial.usual) / dialPriorSD
	}
	return distances
}

func (t *tuner) objective(d Dynamics, chances []float64) float64 {
	sum := t.loglik(chances)
	for _, distance := range t.fromUsual(d) {
		sum -= distance * distance / 2
	}
	return sum
}

// nudge is the change in a dial's logarithm from which derivatives are taken.
const nudge = 1e-4

// improve takes one Fisher-scoring step in the dials' logarithms, and returns its gain in the objective.
func (t *tuner) improve(d *Dynamics) (gain float64, _ error) {
	t.leaveOut()
	err := t.job.Each(len(t.chances), func(_, i int) {
		turned := *d
		if i > 0 {
			*t.dials[i-1].of(&turned) *= math.Exp(nudge)
		}
		t.predict(turned, t.chances[i])
	})
	if err != nil {
		return 0, err
	}
	step := t.direction(*d)
	before := t.objective(*d, t.chances[0])
	// No dial changes more than e-fold at once, and a step that does not gain is halved.
	const halvings = 3
	for length := range halvings {
		trial := *d
		for i, dial := range t.dials {
			factor := math.Exp(math.Ldexp(max(-1, min(1, step[i])), -length))
			*dial.of(&trial) = max(dial.least, min(dial.most, *dial.of(d)*factor))
		}
		t.predict(trial, t.chances[0])
		if after := t.objective(trial, t.chances[0]); after > before {
			*d = trial
			return after - before, nil
		}
	}
	return 0, t.job.Err()
}

// direction solves information·step = score. With p′ the derivatives of a chance p in the dials,
// an answer y adds p′·(y − p)/(p·q) to the score and p′·p′ᵀ/(p·q) to the information.
func (t *tuner) direction(d Dynamics) []float64 {
	n := len(t.dials)
	information := engine.NewSymmetric(n)
	score := make([]float64, n)
	for i, distance := range t.fromUsual(d) {
		score[i] = -distance / dialPriorSD
		*information.At(i, i) = 1 / (dialPriorSD * dialPriorSD)
	}
	slopes := make([]float64, n)
	for at, p := range t.chances[0] {
		weight := t.weights[at] / (p * (1 - p))
		for i := range slopes {
			slopes[i] = (t.chances[i+1][at] - p) / nudge
			weighted := weight * slopes[i]
			score[i] += weighted * (float64(t.answers[at]) - p)
			row := information.Values[i*n:][:i+1]
			for other := range row {
				row[other] += weighted * slopes[other]
			}
		}
	}
	for i, dial := range t.dials {
		value := *dial.of(&d)
		if value <= dial.least && score[i] < 0 || value >= dial.most && score[i] > 0 {
			information.Hold(i)
			score[i] = 0
		}
	}
	if !information.Solve(score) {
		clear(score)
	}
	return score
}

// signal returns the log-likelihood that the sample gains from knowing who is answering.
func (t *tuner) signal(d Dynamics) float64 {
	t.leaveOut()
	t.predict(d, t.chances[0])
	alike := d
	for _, dial := range dials {
		if dial.kind == abilitySize || dial.name == "pair_sd" {
			*dial.of(&alike) = dial.least
		}
	}
	t.predict(alike, t.chances[1])
	return t.loglik(t.chances[0]) - t.loglik(t.chances[1])
}
