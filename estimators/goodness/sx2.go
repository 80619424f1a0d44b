package goodness

import (
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/internal/totals"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// itemTest is an item's χ², added up over forms.
type itemTest struct {
	pearson
	// answers is the number, in heads, that it rests on, and length that of the items in the longest form.
	answers float64
	length  int
}

// itemInGroup is an index into the data's items, and one into its groups or everyone.
type itemInGroup struct{ item, group int }

// TestItems adds Orlando and Thissen's (2000) S-X² to the result of [Items] or [WithGroups].
// Estimated says that the items' parameters came from these responses, and so cost degrees of freedom.
func TestItems(job *work.Job, matched *model.Matched, items []Item, estimated bool) error {
	tests := map[itemInGroup]itemTest{}
	if !matched.Data.Repeats {
		blocks, err := populations(job, matched)
		if err != nil {
			return err
		}
		byGroup := len(items) > len(matched.Data.Items)
		for _, block := range blocks {
			if err := block.testForms(job, byGroup, tests); err != nil {
				return err
			}
		}
	}
	for i := range items {
		it := &items[i]
		if it.discrepancy.takers == 0 {
			continue
		}
		test := tests[itemInGroup{it.item, it.group}]
		// A group's rows do not pay for parameters that all groups share.
		if estimated && it.group == everyone {
			test.freedom -= matched.Model.Parameters(matched.Bank[it.item])
		}
		it.conclude(test)
	}
	return nil
}

func (it *Item) conclude(test itemTest) {
	// Under this many items, it is the totals and not the persons that are too few.
	const shortTest = 10
	switch {
	case test.answers < float64(it.N)/2:
		it.Flags |= response.Incomplete
	case test.freedom < 1 && test.length < shortTest && it.N >= response.FewResponsesBelow:
		it.Flags |= response.FewItems
	case test.freedom < 1:
		it.Flags |= response.FewResponses
	default:
		it.SX2 = test.chi2
		it.DF = test.freedom
		it.P = distuv.ChiSquared{K: float64(it.DF)}.Survival(it.SX2)
	}
}

// testForms adds each form that enough persons took to the tests.
func (p population) testForms(job *work.Job, byGroup bool, tests map[itemInGroup]itemTest) error {
	forms, err := form.All(job, p.Data)
	if err != nil {
		return err
	}
	persons := p.Respondents()
	groupSizes := map[int]float64{}
	for _, members := range form.Everyone(p.Data).ByGroup(p.Data) {
		groupSizes[p.GroupOf(int(members[0]))] = members.Heads(p.Data)
	}
	for _, takers := range forms {
		if enough(takers.Heads(p.Data), persons) {
			if err := p.testForm(job, takers, everyone, tests); err != nil {
				return err
			}
		}
		if !byGroup {
			continue
		}
		for _, members := range takers.ByGroup(p.Data) {
			group := p.GroupOf(int(members[0]))
			if !enough(members.Heads(p.Data), groupSizes[group]) {
				continue
			}
			if err := p.testForm(job, members, group, tests); err != nil {
				return err
			}
		}
	}
	return nil
}

// testForm compares, for each item and total, the scores of one form's takers with those that the model expects.
func (p population) testForm(job *work.Job, takers form.Form, group int, tests map[itemInGroup]itemTest) error {
	items := takers.Items(p.Data, nil)
	scores := 0.0
	for _, item := range items {
		scores += float64(p.catalog.Categories[p.bank[item]])
	}
	const what = "S-X² (leave out the columns s_x2, df, p_value and flags to do without)"
	if err := job.Afford(8*scores*(2*(scores-float64(len(items)))+float64(p.space.Points())), what); err != nil {
		return err
	}
	chances := make([]engine.Table, len(items))
	for i, item := range items {
		chances[i] = p.probabilities(item)
	}
	joint, err := jointWithTotal(job, chances, p.shares(takers))
	if err != nil {
		return err
	}
	observed := p.observeByTotal(takers, items, chances)
	designEffect := takers.Variance(p.Data) / takers.Weight(p.Data)
	heads := takers.Heads(p.Data)
	for i, item := range items {
		// Each cell must expect one person, who with sampling weights weighs the design effect.
		table := compareByTotal(observed[i], joint[i], designEffect)
		table.chi2 /= designEffect

		key := itemInGroup{p.Item[item], group}
		test := tests[key]
		test.add(table)
		test.answers += heads
		test.length = max(test.length, len(items))
		tests[key] = test
	}
	return nil
}

// observeByTotal counts a form's takers by score and total, for each of its items.
func (p population) observeByTotal(takers form.Form, items []int, chances []engine.Table) []engine.Table {
	top := totals.Highest(chances)
	observed := make([]engine.Table, len(items))
	position := make([]int32, len(p.Items))
	for i, item := range items {
		observed[i] = engine.NewTable(chances[i].Len(), top+1)
		position[item] = int32(i)
	}
	for _, person := range takers {
		weight := p.Weight(int(person))
		total := form.Total(p.Answers[person])
		for _, answer := range p.Answers[person] {
			counts := &observed[position[answer.Item()]]
			counts.Values[answer.Score()*counts.Width+total] += weight
		}
	}
	return observed
}
