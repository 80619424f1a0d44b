package kt

import (
	"encoding/binary"
	"math"
)

// The log-odds of a right answer are a sum of effects, each times its covariate.
const (
	easiness   = iota // 1
	slope             // the ability
	carryOver         // the last answer's score, less its prediction
	fastForm          // the estimate of the fast form
	skillForm         // the estimate of the form on the item's skills
	gain              // ln(1 + earlier tries at the skill)
	repeat            // ln(1 + earlier tries at the item)
	switching         // 1 if the last item had other skills, less the share of answers for which that holds
	rust              // what breaks from the skill have built up; of several skills, the least
	unevenRust        // the mean rust of the item's skills, less the least

	effectCount
	// itemEffects is the number of effects, from the first, in which an item departs from its skills.
	itemEffects = carryOver + 1
)

// loadings are the effects that multiply the filter's own estimates, and so feed back into them.
var loadings = []int{slope, carryOver, fastForm, skillForm}

// effects has a number for each effect.
type effects [effectCount]float64

func (e *effects) addScaled(scale float64, other *effects) {
	for c := range e {
		e[c] += scale * other[c]
	}
}

func (e *effects) dot(other *effects) (sum float64) {
	for c := range e {
		sum += e[c] * other[c]
	}
	return sum
}

// bank is a model's parameters, laid out for the filter.
type bank struct {
	rates       rates
	switchShare float64
	skills      []effects
	// typical is the difficulty of each skill's typical item.
	typical []float64
	sets    []skillSet
	items   []bankItem
}

// skillSet is the skills that some items need. Each has an equal share in them.
type skillSet struct {
	skills []int
	share  float64
	// effects is the mean of the skills' own.
	effects effects
}

type bankItem struct {
	// effects take the place of the first of its set's.
	effects [itemEffects]float64
	// variance is that of the easiness.
	variance float64
	set      int
}

// newBank returns a bank of zeros, in which the items that need the same skills share a set.
func newBank(skills int, needs [][]int) bank {
	b := bank{skills: make([]effects, skills), items: make([]bankItem, len(needs))}
	sets := map[string]int{}
	var key []byte
	for item, needed := range needs {
		key = key[:0]
		for _, skill := range needed {
			key = binary.AppendUvarint(key, uint64(skill))
		}
		set, known := sets[string(key)]
		if !known {
			set = len(b.sets)
			sets[string(key)] = set
			b.sets = append(b.sets, skillSet{skills: needed, share: 1 / float64(len(needed))})
		}
		b.items[item].set = set
	}
	return b
}

func (b *bank) skillsOf(item int) []int { return b.sets[b.items[item].set].skills }

// setSkills sets the skills' effects, and their means in each set.
func (b *bank) setSkills(skills []effects) {
	b.skills = skills
	for s := range b.sets {
		set := &b.sets[s]
		set.effects = effects{}
		for _, skill := range set.skills {
			set.effects.addScaled(set.share, &skills[skill])
		}
	}
}

// logCounts tabulates ln(1 + n) for the counts that most learners reach.
var logCounts = func() (table [256]float64) {
	for n := range table {
		table[n] = math.Log1p(float64(n))
	}
	return table
}()

// logCount returns ln(1 + n).
func logCount(n int32) float64 {
	if int(n) < len(logCounts) {
		return logCounts[n]
	}
	return math.Log(float64(n + 1))
}
