package goodness

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// enough reports whether so many of all persons make a form, or a pair of items, worth examining.
func enough(persons, all float64) bool { return persons >= 100 || persons > all/2 }

// itemTest is an item's χ², added up over forms.
type itemTest struct {
	pearson
	weight float64 // of the answers in it
}

// TestItems adds Orlando and Thissen's (2000) S-X² to the result of [Items].
// Estimated says that the items' parameters came from these responses, and so cost degrees of freedom.
func TestItems(job *work.Job, matched *model.Matched, items []Item, estimated bool) error {
	for _, block := range matched.Blocks {
		tests, err := testBlock(job, block)
		if err != nil {
			return err
		}
		for item, test := range tests {
			if estimated {
				test.freedom -= matched.Model.Parameters(block.Bank[item])
			}
			it, answers := &items[block.Item[item]], block.Tallies[item].Total()
			switch {
			case answers == 0:
			case test.weight < answers/2:
				it.Flags |= response.Incomplete
			case test.freedom < 1:
				it.Flags |= tooFew(block, item)
			default:
				it.SX2, it.DF = test.chi2/block.Tallies[item].DesignEffect, test.freedom
				it.P = distuv.ChiSquared{K: float64(it.DF)}.Survival(it.SX2)
			}
		}
	}
	return nil
}

// tooFew says why an item's table has no degrees of freedom to spare.
func tooFew(block *model.Block, item int) response.Flags {
	const shortTest = 10
	if len(block.Item) < shortTest && block.Tallies[item].N >= response.FewResponsesBelow {
		return response.FewItems
	}
	return response.FewResponses
}

func testBlock(job *work.Job, block *model.Block) ([]itemTest, error) {
	tests := make([]itemTest, len(block.Item))
	if block.Repeats {
		return tests, nil
	}
	forms, err := form.All(job, block.Data)
	if err != nil {
		return nil, err
	}
	persons, places := block.Respondents(), make([]int, len(block.Item))
	for _, f := range forms {
		if enough(f.Heads(block.Data), persons) {
			if err := testForm(job, block, f, places, tests); err != nil {
				return nil, err
			}
		}
	}
	return tests, nil
}

// testForm adds one form to the tests. Places is scratch space, with room for each item.
func testForm(job *work.Job, block *model.Block, f form.Form, places []int, tests []itemTest) error {
	items := f.Items(block.Data, nil)
	chances, rows := make([]engine.Table, len(items)), 0.0
	for i, item := range items {
		places[item], chances[i] = i, probabilities(block, item)
		rows += float64(chances[i].Len())
	}
	if err := job.Afford(16*rows*float64(highestTotal(chances)+1), "S-X² (leave out the columns s_x2, df, p_value and flags to do without)"); err != nil {
		return err
	}
	shares, weight := population(block, f)
	joint, err := jointWithTotal(job, chances, shares)
	if err != nil {
		return err
	}
	observed := make([]engine.Table, len(items))
	for i := range observed {
		observed[i] = engine.NewTable(joint[i].Len(), joint[i].Points)
	}
	for _, person := range f {
		answers, w := block.Answers[person], block.Weight(int(person))
		total := form.Total(answers)
		for _, cell := range answers {
			counts := &observed[places[cell.Item()]]
			counts.Values[cell.Score()*counts.Width+total] += w
		}
	}
	return job.Each(len(items), func(_, i int) {
		test := &tests[items[i]]
		test.add(compareByTotal(observed[i], joint[i], block.Tallies[items[i]].DesignEffect))
		test.weight += weight
	})
}

// population returns each point's share among some persons, going by their groups alone, and their weight.
func population(block *model.Block, persons form.Form) (shares []float64, weight float64) {
	sizes := make([]float64, block.GroupCount())
	for _, person := range persons {
		sizes[block.GroupOf(int(person))] += block.Weight(int(person))
	}
	shares, weight = make([]float64, block.LogP.Points), floats.Sum(sizes)
	own := make([]float64, len(shares))
	for group, size := range sizes {
		block.Space.Population(group, own)
		floats.AddScaled(shares, size/weight, own)
	}
	return shares, weight
}
