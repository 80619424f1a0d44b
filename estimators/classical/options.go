package classical

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Key lists each item's choices, among them the right ones if they are known.
type Key [][]response.Choice

func (k Key) score(cell response.Cell) int {
	if k[cell.Item()][cell.Score()].IsKey {
		return 1
	}
	return 0
}

// Mark scores raw answers, in which a cell's score is the number of the choice made.
func (k Key) Mark(job *work.Job, raw *response.Data) (*response.Data, error) {
	const bytesPerCell, bytesPerPerson = 4, 24
	bytes := bytesPerCell*float64(raw.Cells) + bytesPerPerson*float64(len(raw.Answers))
	if err := job.Hold(bytes, "the scored answers"); err != nil {
		return nil, err
	}
	marked := *raw
	marked.Choices = nil
	marked.Answers = make([][]response.Cell, len(raw.Answers))
	cells := make([]response.Cell, 0, raw.Cells)
	for person, answers := range raw.Answers {
		start := len(cells)
		for _, cell := range answers {
			cells = append(cells, response.NewCell(cell.Item(), k.score(cell)))
		}
		marked.Answers[person] = slices.Clip(cells[start:])
	}
	return &marked, marked.Count(job)
}

// Option describes one of the answers to an item.
type Option struct {
	response.Choice
	Item response.ID
	N    int
	// RRest is the correlation between choosing it and the total of the other items.
	Share, RRest float64
	Flags        response.Flags
}

// Options describes each item's choices, from raw answers as for [Key.Mark].
func (k Key) Options(job *work.Job, raw *response.Data) ([][]Option, error) {
	return describeOptions(job, raw, k, func(cell response.Cell) float64 { return float64(k.score(cell)) })
}

// Ratings describes each of the scores of each item, which it names as the source wrote them.
func Ratings(job *work.Job, data *response.Data) ([][]Option, error) {
	writer := data.Reading.Writer()
	choices := make([][]response.Choice, len(data.Items))
	for item, id := range data.Items {
		for _, code := range writer.Codes(id, len(data.Tallies[item].Scores)) {
			choices[item] = append(choices[item], response.Choice{Value: code})
		}
	}
	return describeOptions(job, data, choices, func(cell response.Cell) float64 {
		return data.Mark(cell.Item(), cell.Score())
	})
}

// optionSums is one option's sums.
type optionSums struct {
	// Over all forms.
	scatter
	heads, allWeight float64
	// In the form at hand: Σw and Σw·rest of those who chose it.
	weight, rest float64
}

// choiceSums is one item's sums.
type choiceSums struct {
	// Over all forms. Right is the scatter of choosing any key.
	coverage
	right   scatter
	options []optionSums
	// Σw·rest² in the form at hand, and the marks of the person at hand over their attempts.
	restSquares, pending float64
}

func describeOptions(
	job *work.Job, data *response.Data, choices [][]response.Choice, worth func(response.Cell) float64,
) ([][]Option, error) {
	forms, err := form.All(job, data)
	if err != nil {
		return nil, err
	}
	if len(forms) == 0 {
		return nil, model.ErrNoResponses
	}
	sums := make([]choiceSums, len(choices))
	for item := range sums {
		sums[item].options = make([]optionSums, len(choices[item]))
	}
	var items []int
	anyWorth := false
	for _, f := range forms {
		for _, person := range f {
			if err := job.Err(); err != nil {
				return nil, err
			}
			total := addChoices(sums, data, int(person), worth)
			anyWorth = anyWorth || total != 0
		}
		items = f.Items(data, items)
		persons := f.Heads(data)
		for _, item := range items {
			sums[item].closeForm(choices[item], persons)
		}
	}
	options := make([][]Option, len(choices))
	for item := range options {
		options[item] = sums[item].describe(data, item, choices[item], anyWorth)
	}
	return options, nil
}

// addChoices adds a person to the sums of the form at hand, and returns their total.
func addChoices(sums []choiceSums, data *response.Data, person int, worth func(response.Cell) float64) (total float64) {
	answers := data.Answers[person]
	for _, cell := range answers {
		sums[cell.Item()].pending = 0
	}
	for _, cell := range answers {
		sums[cell.Item()].pending += worth(cell)
		total += worth(cell)
	}
	w := data.Weight(person)
	for _, cell := range answers {
		item := &sums[cell.Item()]
		rest := total - item.pending
		item.restSquares += w * rest * rest
		option := &item.options[cell.Score()]
		option.heads += form.Heads(data, person)
		option.weight += w
		option.rest += w * rest
	}
	return total
}

func (c *choiceSums) closeForm(choices []response.Choice, persons float64) {
	var weight, rest, rightWeight, rightRest float64
	for i, option := range c.options {
		weight += option.weight
		rest += option.rest
		if choices[i].IsKey {
			rightWeight += option.weight
			rightRest += option.rest
		}
	}
	// Choosing is a score x of 0 or 1, so Σwx² is Σwx.
	choosing := func(chosen, theirRest float64) scatter {
		return scatter{
			xx:       centred(chosen, chosen, chosen, weight),
			xRest:    centred(theirRest, chosen, rest, weight),
			restRest: centred(c.restSquares, rest, rest, weight),
		}
	}
	c.addForm(persons)
	c.right.add(choosing(rightWeight, rightRest))
	for i := range c.options {
		option := &c.options[i]
		option.add(choosing(option.weight, option.rest))
		option.allWeight += option.weight
		option.weight = 0
		option.rest = 0
	}
	c.restSquares = 0
}

// describe returns an item's options. With no totals, as for raw answers with no key, they are only counted.
func (c *choiceSums) describe(data *response.Data, item int, choices []response.Choice, hasTotals bool) []Option {
	versionWeight := map[string]float64{}
	for i, sums := range c.options {
		versionWeight[choices[i].Version] += sums.allWeight
	}
	keyed := slices.ContainsFunc(choices, func(choice response.Choice) bool { return choice.IsKey })
	options := make([]Option, len(choices))
	for i, sums := range c.options {
		o := Option{Choice: choices[i], Item: data.Items[item], N: int(math.Round(sums.heads)), RRest: math.NaN()}
		o.Share = sums.allWeight / versionWeight[o.Version]
		if hasTotals {
			o.RRest, o.Flags = c.vet(sums.correlation())
		}
		// A key that nobody chose has no correlation, and any positive one beats it.
		beatsKey := keyed && !o.IsKey && o.RRest > 0 && !(o.RRest <= c.right.correlation())
		o.Flags |= data.Tallies[item].Flags() | response.NoResponses.If(o.N == 0) | response.CheckKey.If(beatsKey)
		explained := !hasTotals || o.Flags.Has(response.NoResponses|response.Constant|response.Incomplete)
		o.Flags |= response.FewItems.If(!explained && math.IsNaN(o.RRest))
		options[i] = o
	}
	return options
}
