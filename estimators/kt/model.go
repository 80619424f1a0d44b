// Package kt traces knowledge: it follows learners who change as they practise.
//
// The log-odds of a right answer are
//
//	a·ability + gain·ln(1 + earlier tries at the skill) + smaller effects − b,
//
// where ability is the sum of a general level, the level on the item's skills, and recent form. Levels take
// random steps and form fades. A normal belief about each is updated after every answer, by assumed-density
// filtering. [Fit] learns the items, the skills and the sizes of those steps from a practice log.
package kt

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Model is a fitted model of learning. It is not changed by use.
type Model struct {
	model.Summary
	Dynamics Dynamics `json:"dynamics"`
	// SwitchShare is the share of answers that followed one on other skills. Difficulties hold at that share.
	SwitchShare float64 `json:"switch_share"`
	Skills      []Skill `json:"skills"`
	Items       []Item  `json:"items"`

	catalog  *model.Catalog
	bank     bank
	requires [][]int
}

// Skill is what is known of one skill. Effects are in logits. An item has the mean of its skills' effects.
type Skill struct {
	// Name is empty for the one that gathers the items with no skill.
	Name string `json:"attribute,omitempty"`
	// N is the number of answers that needed it.
	N int `json:"n"`
	// Difficulty is that of its typical item: the mean B of the answered items that need it.
	Difficulty float64 `json:"difficulty"`
	// Gain multiplies ln(1 + earlier tries at the skill).
	Gain float64 `json:"gain"`
	// Forgetting is the loss for each unit of ln(1 + time since the last try/Dynamics.ForgettingDays).
	Forgetting float64 `json:"forgetting"`
	// B, Slope and CarryOver are what a new item takes from the skill.
	B         float64 `json:"b"`
	Slope     float64 `json:"slope"`
	CarryOver float64 `json:"carry_over"`
	// FastForm and SkillForm multiply the estimates of those two parts of the ability, which count more on some skills.
	FastForm  float64 `json:"fast_form"`
	SkillForm float64 `json:"skill_form"`
	// Repeat multiplies ln(1 + earlier tries at the same item).
	Repeat float64 `json:"repeat"`
	// Switch is the effect of coming from an item of other skills.
	Switch float64 `json:"switch"`
	// UnevenRust multiplies the mean rust of an item's skills less the least, to which alone Forgetting applies.
	UnevenRust float64 `json:"uneven_rust"`
	// Requires names the skills to master first. It steers practice, and takes no part in prediction.
	Requires []string       `json:"requires,omitempty"`
	Flags    response.Flags `json:"flags"`
}

// Item is what is known of one item, which is scored 0 or 1.
type Item struct {
	ID         response.ID `json:"item"`
	Attributes []string    `json:"attributes"`
	N          int         `json:"n"`
	// B is the difficulty: minus the log-odds that an average learner gets it right at the first try.
	B   model.Number `json:"b"`
	SEB model.Number `json:"se_b"`
	// A is the slope on the ability.
	A float64 `json:"a"`
	// CarryOver multiplies the last answer's score less its prediction. It is large in the steps of one problem.
	CarryOver float64 `json:"carry_over"`
	// Spread is the SD of B given the skills' difficulties. Predictions allow for it.
	Spread float64        `json:"spread"`
	Flags  response.Flags `json:"flags"`
}

// name is the model's name in its summary.
const name = "trace"

// Catalog lists the items and the skills.
func (m *Model) Catalog() *model.Catalog { return m.catalog }

// Parameters returns how many parameters an item has to itself.
func (m *Model) Parameters(int) int { return itemEffects }

// Prerequisites lists the skills that each requires directly.
func (m *Model) Prerequisites() [][]int { return m.requires }

// effects returns those of a new item that needs this skill alone.
func (s *Skill) effects() effects {
	return effects{
		easiness:   -s.B,
		slope:      s.Slope,
		carryOver:  s.CarryOver,
		fastForm:   s.FastForm,
		skillForm:  s.SkillForm,
		gain:       s.Gain,
		repeat:     s.Repeat,
		switching:  s.Switch,
		rust:       -s.Forgetting,
		unevenRust: s.UnevenRust,
	}
}

func (s *Skill) setEffects(e effects) {
	s.B = -e[easiness]
	s.Slope = e[slope]
	s.CarryOver = e[carryOver]
	s.FastForm = e[fastForm]
	s.SkillForm = e[skillForm]
	s.Gain = e[gain]
	s.Repeat = e[repeat]
	s.Switch = e[switching]
	s.UnevenRust = e[unevenRust]
	s.Forgetting = 0 - e[rust] // never −0
}

// prepare checks the model, and works out all that is not stored.
func (m *Model) prepare() error {
	if err := m.Dynamics.check(); err != nil {
		return err
	}
	names := make([]string, len(m.Skills))
	index := make(map[string]int, len(m.Skills))
	for k, skill := range m.Skills {
		if _, twice := index[skill.Name]; twice {
			return fmt.Errorf("the skill '%s' appears twice; keep one", skill.Name)
		}
		if e := skill.effects(); !withinBounds(e[:]...) || !withinBounds(skill.Difficulty, m.SwitchShare) {
			return fmt.Errorf("an effect of the skill '%s' is beyond ±%v", skill.Name, largestEffect)
		}
		names[k] = skill.Name
		index[skill.Name] = k
	}
	ids := make([]response.ID, len(m.Items))
	needs := make([][]int, len(m.Items))
	for j, item := range m.Items {
		if !withinBounds(float64(item.B), item.A, item.CarryOver, item.Spread) {
			return fmt.Errorf("item %s has no b, or a parameter beyond ±%v", item.ID, largestEffect)
		}
		skills, err := findSkills(index, orUnnamed(item.Attributes))
		if err != nil {
			return fmt.Errorf("item %s: %w", item.ID, err)
		}
		ids[j] = item.ID
		needs[j] = skills
	}
	m.requires = make([][]int, len(m.Skills))
	for k, skill := range m.Skills {
		required, err := findSkills(index, skill.Requires)
		if err != nil {
			return fmt.Errorf("a prerequisite of '%s': %w", skill.Name, err)
		}
		m.requires[k] = required
	}
	m.layBank(needs)
	return m.makeCatalog(ids, names, needs)
}

// largestEffect is far beyond any fit, and keeps the filter's arithmetic finite on an edited model.
const largestEffect = 1000

func withinBounds(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) <= largestEffect) })
}

// orUnnamed puts an item with no skill under the skill with no name.
func orUnnamed(attributes []string) []string {
	if len(attributes) == 0 {
		return []string{""}
	}
	return attributes
}

// findSkills returns the indices of some skills, in rising order and once each.
func findSkills(index map[string]int, names []string) ([]int, error) {
	skills := make([]int, len(names))
	for i, name := range names {
		k, found := index[name]
		if !found {
			return nil, fmt.Errorf("the attribute '%s' is not among the skills", name)
		}
		skills[i] = k
	}
	slices.Sort(skills)
	return slices.Compact(skills), nil
}

func (m *Model) layBank(needs [][]int) {
	m.bank = newBank(len(m.Skills), needs)
	m.bank.switchShare = m.SwitchShare
	m.bank.rates = m.Dynamics.rates()
	skills := make([]effects, len(m.Skills))
	for k := range skills {
		skills[k] = m.Skills[k].effects()
		m.bank.typical = append(m.bank.typical, m.Skills[k].Difficulty)
	}
	m.bank.setSkills(skills)
	for j, item := range m.Items {
		own := &m.bank.items[j]
		own.effects = [itemEffects]float64{easiness: -float64(item.B), slope: item.A, carryOver: item.CarryOver}
		own.variance = item.Spread * item.Spread
	}
}

func (m *Model) makeCatalog(ids []response.ID, skills []string, needs [][]int) error {
	catalog, err := model.NewCatalog(ids, slices.Repeat([]int{2}, len(ids)))
	if err != nil {
		return err
	}
	for j, item := range m.Items {
		catalog.Status[j] = model.Status{Answers: item.N, Flags: item.Flags}
	}
	catalog.Dimensions = skills
	if !slices.Equal(skills, []string{""}) {
		catalog.Measures = needs
	}
	catalog.Points = []int{2}
	m.catalog = catalog
	return nil
}

// impliedSummary is the head of a model with these items and no record of a fit.
func (m *Model) impliedSummary() model.Summary {
	parameters := itemEffects*len(m.Items) + effectCount*len(m.Skills) + len(dials)
	return model.NewSummary(model.Tracing, name, len(m.Items), parameters)
}

// QMatrix returns the skills that each item needs.
func (m *Model) QMatrix() *cdm.QMatrix {
	q := &cdm.QMatrix{Items: m.catalog.IDs, Needs: make([][]int, len(m.Items))}
	position := make([]int, len(m.Skills))
	for k, skill := range m.Skills {
		position[k] = len(q.Attributes)
		if skill.Name != "" {
			q.Attributes = append(q.Attributes, skill.Name)
		}
	}
	for j := range m.Items {
		for _, k := range m.bank.skillsOf(j) {
			if m.Skills[k].Name != "" {
				q.Needs[j] = append(q.Needs[j], position[k])
			}
		}
	}
	return q
}
