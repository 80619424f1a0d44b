package cdm

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/beam"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Validation compares the Q-vector of an item, or of a step, with the one that
// its answers suggest, by the proportion of variance accounted for (de la Torre & Chiu 2016).
type Validation struct {
	Item          *Item
	PVAF          float64
	Suggested     []string // nil if the item does not vary with the profile
	SuggestedPVAF float64

	step int
}

// Validate finds, for each answered item, the attributes that its answers support: its own, and any other that explains
// more than chance would. It suggests the fewest of them that account for the share cutoff of what they all do. The
// others are those of its block, or on the route Propagation those that go most with its answers.
func Validate(job *work.Job, matched *model.Matched, cutoff float64) (all []Validation, err error) {
	m := matched.Model.(*Model)
	if m.Population.Route == Propagation {
		all, err = m.validateLocally(job, matched, cutoff)
	} else {
		all, err = m.validateInBlocks(job, matched, cutoff)
	}
	if err == nil && len(all) == 0 {
		err = model.ErrNoResponses
	}
	slices.SortFunc(all, func(a, b Validation) int { return a.step - b.step })
	return all, err
}

func (m *Model) validateInBlocks(job *work.Job, matched *model.Matched, cutoff float64) (all []Validation, _ error) {
	for _, block := range matched.Blocks {
		counts, _, err := block.Layout.Expect(job, block.LogP)
		if err != nil {
			return nil, err
		}
		space := block.Space.(*Space)
		results := make([][]Validation, len(block.Bank))
		err = job.Each(len(results), func(_, item int) {
			// Those who passed a step have any higher score.
			byScore := block.Layout.Item(counts, item)
			passed := make([]float64, space.Points())
			for score := byScore.Len() - 2; score >= 0; score-- {
				floats.Add(passed, byScore.Row(score+1))
				step := m.firstStep[block.Bank[item]] + score
				v := newVariances(space.Profiles, rule.Counts{Wrong: byScore.Row(score), Right: passed})
				results[item] = append(results[item], m.validate(job, step, v, space.dimensions(), cutoff))
			}
		})
		if err != nil {
			return nil, err
		}
		all = append(all, slices.Concat(results...)...)
	}
	return all, nil
}

// validateLocally lists, for each step, the profiles of its own attributes and a few rivals.
func (m *Model) validateLocally(job *work.Job, matched *model.Matched, cutoff float64) ([]Validation, error) {
	candidates, err := m.candidates(job, matched)
	if err != nil {
		return nil, err
	}
	counts := make([]rule.Counts, len(m.steps))
	var answered []int
	for step, attributes := range candidates {
		if attributes != nil {
			answered = append(answered, step)
			if err := job.Hold(math.Ldexp(16, len(attributes)), "the counts for validation"); err != nil {
				return nil, err
			}
			counts[step] = rule.NewCounts(1 << len(attributes))
		}
	}
	err = answerPass{
		size: func(step int) int { return len(counts[step].Right) },
		look: func(joint *Joint, person, step int, dst []float64) { joint.Patterns(person, candidates[step], dst) },
		add: func(answer response.Cell, weight float64, posterior []float64) {
			own := counts[answer.Item()]
			floats.AddScaled([2][]float64{own.Wrong, own.Right}[answer.Score()], weight, posterior)
		},
	}.run(job, matched)
	if err != nil {
		return nil, err
	}
	all := make([]Validation, len(answered))
	return all, job.Each(len(all), func(_, i int) {
		step := answered[i]
		v := newVariances(kernel.Sequence(len(counts[step].Right)), counts[step])
		all[i] = m.validate(job, step, v, candidates[step], cutoff)
	})
}

// candidates returns, for each answered step, its own attributes and the others
// whose probabilities of mastery have the highest covariance with its answers.
func (m *Model) candidates(job *work.Job, matched *model.Matched) ([][]int, error) {
	// Each rival doubles the work. An item with more attributes than patterns are listed for gets none.
	const rivals = 3
	mastery, err := Masteries(job, matched)
	if err != nil {
		return nil, err
	}
	type taker struct {
		person int32
		score  uint8
	}
	takers := make([][]taker, len(m.steps))
	var answers []response.Cell
	for person := range matched.N {
		answers = m.stepAnswers(answers[:0], matched, person)
		for _, answer := range answers {
			takers[answer.Item()] = append(takers[answer.Item()], taker{int32(person), uint8(answer.Score())})
		}
	}
	all := make([][]int, len(m.steps))
	return all, job.Each(len(all), func(_, step int) {
		var right, total float64
		for _, t := range takers[step] {
			total += matched.Data.Weight(int(t.person))
			right += matched.Data.Weight(int(t.person)) * float64(t.score)
		}
		if total == 0 {
			return
		}
		covariances := make([]float64, len(mastery.Attributes))
		for _, t := range takers[step] {
			residual := matched.Data.Weight(int(t.person)) * (float64(t.score) - right/total)
			floats.AddScaled(covariances, residual, mastery.moments.Means(int(t.person)))
		}
		own := m.steps[step].needs
		chosen := slices.Clone(own)
		for _, attribute := range own {
			covariances[attribute] = math.Inf(-1)
		}
		for len(chosen) < min(len(own)+rivals, len(covariances)) && len(own) <= MaxItemAttributes {
			best := floats.MaxIdx(covariances)
			covariances[best] = math.Inf(-1)
			chosen = append(chosen, best)
		}
		slices.Sort(chosen)
		all[step] = chosen
	})
}

// validate judges one step. The bits of v's profiles stand for the given attributes.
func (m *Model) validate(job *work.Job, step int, v *variances, attributes []int, cutoff float64) Validation {
	result := Validation{Item: m.steps[step].Item, PVAF: math.NaN(), SuggestedPVAF: math.NaN(), step: step}
	every := positions(attributes, attributes)
	whole := v.between(every)
	if !(whole > 1e-12) {
		return result
	}
	own := positions(m.steps[step].needs, attributes)
	supported := v.supported(own, every)
	needed := cutoff * v.between(supported) / whole
	enough := func(share float64) bool { return share >= needed*(1-1e-12) }
	// The beam is wide enough to make the search exhaustive up to ten attributes.
	search := beam.Search{Sets: [][]int{supported}, Largest: len(supported), Width: 256, Margin: 1, Enough: enough}
	scored := search.Run(job, func(bits []int) float64 { return v.between(bits) / whole })
	// A larger Q-vector never accounts for less, so the best of the last size is the one.
	best := slices.MaxFunc(scored, func(a, b beam.Candidate) int {
		return cmp.Or(len(a.Attributes)-len(b.Attributes), beam.Compare(b, a))
	})
	result.PVAF = min(1, v.between(own)/whole)
	result.SuggestedPVAF = min(1, best.Score)
	for _, bit := range best.Attributes {
		result.Suggested = append(result.Suggested, m.Population.Attributes[attributes[bit]].Name)
	}
	return result
}
