package classical

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Key lists each item's choices, among them the right ones.
type Key [][]response.Choice

func (k Key) score(cell response.Cell) int {
	if k[cell.Item()][cell.Score()].IsKey {
		return 1
	}
	return 0
}

// Mark scores raw answers, in which a cell's score is the number of the choice made.
func (k Key) Mark(job *work.Job, raw *response.Data) (*response.Data, error) {
	if err := job.Hold(4*float64(raw.Cells)+24*float64(len(raw.Answers)), "the scored answers"); err != nil {
		return nil, err
	}
	marked, cells := *raw, make([]response.Cell, 0, raw.Cells)
	marked.Choices = nil
	marked.Answers = make([][]response.Cell, len(raw.Answers))
	for person, answers := range raw.Answers {
		for _, cell := range answers {
			cells = append(cells, response.NewCell(cell.Item(), k.score(cell)))
		}
		marked.Answers[person] = cells[len(cells)-len(answers) : len(cells) : len(cells)]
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

// optionSums is one option's sums: over all forms, and in the form at hand.
type optionSums struct {
	scatter
	heads, allWeight float64
	weight, rest     float64
}

// choiceSums is one item's sums: over all forms, and in the form at hand.
type choiceSums struct {
	coverage
	right       scatter // of choosing any key
	options     []optionSums
	restSquares float64
	pending     int // the score of the person at hand, over their attempts
}

// Options describes each item's choices in sorted order, from raw answers as for [Key.Mark].
func (k Key) Options(job *work.Job, raw *response.Data) ([][]Option, error) {
	forms, err := form.All(job, raw)
	if err != nil {
		return nil, err
	}
	if len(forms) == 0 {
		return nil, model.ErrNoResponses
	}
	sums := make([]choiceSums, len(k))
	for item := range sums {
		sums[item].options = make([]optionSums, len(k[item]))
	}
	var items []int
	for _, f := range forms {
		for _, person := range f {
			if err := job.Err(); err != nil {
				return nil, err
			}
			k.addPerson(sums, raw, int(person))
		}
		items = f.Items(raw, items)
		persons := f.Heads(raw)
		for _, item := range items {
			sums[item].closeForm(k[item], persons)
		}
	}
	options := make([][]Option, len(k))
	for item := range options {
		options[item] = sums[item].describe(raw.Items[item], k[item], raw.Tallies[item])
	}
	return options, nil
}

func (k Key) addPerson(sums []choiceSums, raw *response.Data, person int) {
	answers, w, heads, total := raw.Answers[person], raw.Weight(person), form.Heads(raw, person), 0
	for _, cell := range answers {
		sums[cell.Item()].pending = 0
	}
	for _, cell := range answers {
		score := k.score(cell)
		sums[cell.Item()].pending += score
		total += score
	}
	for _, cell := range answers {
		item := &sums[cell.Item()]
		option, rest := &item.options[cell.Score()], float64(total-item.pending)
		item.restSquares += w * rest * rest
		option.heads, option.weight, option.rest = option.heads+heads, option.weight+w, option.rest+w*rest
	}
}

func (c *choiceSums) closeForm(choices []response.Choice, persons float64) {
	var weight, rest, rightWeight, rightRest float64
	for i, option := range c.options {
		if weight, rest = weight+option.weight, rest+option.rest; choices[i].IsKey {
			rightWeight, rightRest = rightWeight+option.weight, rightRest+option.rest
		}
	}
	choosing := func(chosen, theirRest float64) scatter {
		return scatter{centred(chosen, chosen, chosen, weight), centred(theirRest, chosen, rest, weight), centred(c.restSquares, rest, rest, weight)}
	}
	c.add(persons)
	c.right.add(choosing(rightWeight, rightRest))
	for i := range c.options {
		option := &c.options[i]
		option.add(choosing(option.weight, option.rest))
		option.allWeight, option.weight, option.rest = option.allWeight+option.weight, 0, 0
	}
	c.restSquares = 0
}

func (c *choiceSums) describe(item response.ID, choices []response.Choice, tally response.Tally) []Option {
	options := make([]Option, len(choices))
	for i, sums := range c.options {
		o := Option{Choice: choices[i], Item: item, N: int(math.Round(sums.heads)), Share: sums.allWeight / tally.Total()}
		o.RRest, o.Flags = c.vet(sums.correlation())
		// A key that nobody chose has no correlation, and any positive one beats it.
		beatsKey := !o.IsKey && o.RRest > 0 && !(o.RRest <= c.right.correlation())
		o.Flags |= tally.Flags() | response.NoResponses.If(o.N == 0) | response.CheckKey.If(beatsKey)
		o.Flags |= response.FewItems.If(math.IsNaN(o.RRest) && !o.Flags.Has(response.NoResponses|response.Constant|response.Incomplete))
		options[i] = o
	}
	slices.SortFunc(options, func(a, b Option) int { return compareAnswers(a.Value, b.Value) })
	return options
}

// compareAnswers puts numbers first, then text in any case, then the blank.
func compareAnswers(a, b response.ID) int {
	rank := func(id response.ID) int {
		return [...]int{response.Integer: 0, response.Real: 0, response.Text: 1, response.Bytes: 1, response.None: 2}[id.Kind]
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Float(), b.Float()), strings.Compare(strings.ToLower(a.Text), strings.ToLower(b.Text)))
}
