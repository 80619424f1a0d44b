package assess

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Holdout is a set of responses of which some are hidden from the model.
type Holdout struct {
	Data *response.Data
	// Hidden is parallel to the data's Answers.
	Hidden [][]bool
}

// Hide hides each answer with the given probability. The draw follows from the seed, the ids of the
// person and the item and the number of the attempt, and so every model is judged on the same answers.
func Hide(data *response.Data, share float64, seed uint64) Holdout {
	h := Holdout{Data: data, Hidden: make([][]bool, len(data.Answers))}
	items := make([]uint64, len(data.Items))
	for item, id := range data.Items {
		items[item] = hashKey(id.Key())
	}
	attempts := make([]uint64, len(data.Items))
	var source rand.PCG
	random := rand.New(&source)
	for person, answers := range data.Answers {
		own := scatter(hashKey(data.Persons[person].Key()) + seed)
		h.Hidden[person] = make([]bool, len(answers))
		for i, cell := range answers {
			attempts[cell.Item()]++
			source.Seed(own, scatter(items[cell.Item()]+attempts[cell.Item()]))
			h.Hidden[person][i] = random.Float64() < share
		}
		for _, cell := range answers {
			attempts[cell.Item()] = 0
		}
	}
	return h
}

// answer is a cell with all that is parallel to it.
type answer struct {
	cell   response.Cell
	order  float64
	rater  int32
	hidden bool
}

// Join adds the answers of test, hidden, to those that are known. Persons and items are matched by id.
// Where both are in order they are merged by it. A known answer that test also has, at the same point of
// the order, is then the same answer, and is hidden.
func Join(job *work.Job, known, test *response.Data) (Holdout, error) {
	if err := job.Hold(40*float64(known.Cells+test.Cells), "the responses"); err != nil {
		return Holdout{}, err
	}
	all := &response.Data{Lowest: known.Lowest, Reading: known.Reading, Sampled: known.Sampled || test.Sampled}
	var lists [][]answer
	for _, part := range []*response.Data{known, test} {
		persons := unite(&all.Persons, part.Persons)
		items := unite(&all.Items, part.Items)
		groups := unite(&all.Groups, part.Groups)
		raters := unite(&all.Raters, part.Raters)
		for person, at := range persons {
			if at == len(lists) {
				lists = append(lists, nil)
				all.Weights = append(all.Weights, part.Weight(person))
				all.Group = append(all.Group, 0)
			}
			if part.Group != nil {
				all.Group[at] = int32(groups[part.Group[person]])
			}
			for i := range part.Answers[person] {
				a := answerAt(part, person, i)
				a.cell = response.NewCell(items[a.cell.Item()], a.cell.Score())
				a.hidden = part == test
				if part.RatedBy != nil {
					a.rater = int32(raters[a.rater])
				}
				lists[at] = append(lists[at], a)
			}
		}
	}
	if known.Weights == nil && test.Weights == nil {
		all.Weights = nil
	}
	if all.Groups == nil {
		all.Group = nil
	}
	ordered := known.Order != nil && test.Order != nil
	h := Holdout{Data: all}
	for _, list := range lists {
		if ordered {
			list = mergeByOrder(list)
		}
		h.Hidden = append(h.Hidden, appendPerson(all, list))
	}
	dropUnused(all, ordered, known.Times != nil && test.Times != nil, known.RatedBy != nil)
	return h, all.Count(job)
}

// unite adds to all the ids that it lacks, and returns the position of each.
func unite(all *[]response.ID, ids []response.ID) []int {
	index := response.NewIndex(*all)
	positions := make([]int, len(ids))
	for i, id := range ids {
		positions[i] = index.Find(id)
		if positions[i] < 0 {
			positions[i] = len(*all)
			*all = append(*all, id)
		}
	}
	return positions
}

func answerAt(data *response.Data, person, i int) answer {
	a := answer{cell: data.Answers[person][i]}
	if data.Order != nil {
		a.order = data.Order[person][i]
	}
	if data.RatedBy != nil {
		a.rater = data.RatedBy[person][i]
	}
	return a
}

// mergeByOrder sorts a person's answers, and drops the known ones that are also hidden.
func mergeByOrder(list []answer) []answer {
	isHidden := map[answer]bool{}
	for _, a := range list {
		if a.hidden {
			a.hidden = false
			isHidden[a] = true
		}
	}
	list = slices.DeleteFunc(list, func(a answer) bool { return isHidden[a] })
	slices.SortStableFunc(list, func(a, b answer) int { return cmp.Compare(a.order, b.order) })
	return list
}

// appendPerson adds a person's answers to data, and returns which are hidden.
func appendPerson(data *response.Data, list []answer) (hidden []bool) {
	cells := make([]response.Cell, len(list))
	order := make([]float64, len(list))
	raters := make([]int32, len(list))
	hidden = make([]bool, len(list))
	for i, a := range list {
		cells[i] = a.cell
		order[i] = a.order
		raters[i] = a.rater
		hidden[i] = a.hidden
	}
	data.Answers = append(data.Answers, cells)
	data.Order = append(data.Order, order)
	data.RatedBy = append(data.RatedBy, raters)
	return hidden
}

// dropUnused removes what [appendPerson] has made and the source did not have.
func dropUnused(data *response.Data, ordered, timed, rated bool) {
	data.Times = nil
	if timed {
		data.Times = data.Order
	}
	if !ordered {
		data.Order = nil
	}
	if !rated {
		data.RatedBy = nil
	}
}

// visible returns the same persons and items with only the answers that are not hidden.
func (h Holdout) visible(job *work.Job) (*response.Data, error) {
	if err := job.Hold(20*float64(h.Data.Cells), "the responses"); err != nil {
		return nil, err
	}
	data := *h.Data
	data.Answers = nil
	data.Order = nil
	data.RatedBy = nil
	var list []answer
	for person, hidden := range h.Hidden {
		list = list[:0]
		for i := range hidden {
			if !hidden[i] {
				list = append(list, answerAt(h.Data, person, i))
			}
		}
		appendPerson(&data, list)
	}
	dropUnused(&data, h.Data.Order != nil, h.Data.Times != nil, h.Data.RatedBy != nil)
	return &data, data.Count(job)
}
