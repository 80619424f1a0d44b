package response

import "slices"

// Part is the responses to some of the items, from the persons who answered one.
type Part struct {
	*Data
	// Person and Item give the indices in the whole.
	Person, Item []int
}

// Split divides the responses by item: into[item] is a part's index, or −1 to
// leave the item out. The tallies and all that describes an answer, an item or
// a person carry over. A part that is the whole copies nothing, and keeps the
// persons with no answer.
func (d *Data) Split(into []int, count int) []Part {
	if count == 1 && !slices.Contains(into, -1) {
		return []Part{{Data: d, Person: upTo(len(d.Persons)), Item: upTo(len(d.Items))}}
	}
	parts := make([]Part, count)
	for p := range parts {
		parts[p].Data = d.emptyPart()
	}
	indexInPart := make([]int, len(d.Items))
	for item, p := range into {
		if p >= 0 {
			indexInPart[item] = len(parts[p].Items)
			parts[p].addItem(d, item)
		}
	}
	sizes := make([]int, count) // of one person's answers in each part
	for person, answers := range d.Answers {
		for _, cell := range answers {
			if p := into[cell.Item()]; p >= 0 {
				sizes[p]++
			}
		}
		for i, cell := range answers {
			p := into[cell.Item()]
			if p < 0 {
				continue
			}
			if sizes[p] > 0 {
				parts[p].addPerson(d, person, sizes[p])
				sizes[p] = 0
			}
			parts[p].addAnswer(d, person, i, NewCell(indexInPart[cell.Item()], cell.Score()))
		}
	}
	if d.Times != nil {
		for _, part := range parts {
			part.Times = part.Order
		}
	}
	return parts
}

func (d *Data) emptyPart() *Data {
	part := &Data{
		Sampled: d.Sampled, Groups: d.Groups, Raters: d.Raters,
		Lowest: d.Lowest, Reading: d.Reading, Repeats: d.Repeats,
		Covariates: slices.Clone(d.Covariates),
	}
	for i := range part.Covariates {
		part.Covariates[i].Values = nil
	}
	return part
}

func (p *Part) addItem(whole *Data, item int) {
	p.Item = append(p.Item, item)
	p.Items = append(p.Items, whole.Items[item])
	p.Tallies = append(p.Tallies, whole.Tallies[item])
	if whole.Marks != nil {
		p.Marks = append(p.Marks, whole.Marks[item])
	}
	if whole.Choices != nil {
		p.Choices = append(p.Choices, whole.Choices[item])
	}
}

func (p *Part) addPerson(whole *Data, person, answers int) {
	p.Person = append(p.Person, person)
	p.Persons = append(p.Persons, whole.Persons[person])
	p.Answers = append(p.Answers, make([]Cell, 0, answers))
	p.Cells += answers
	if whole.Weights != nil {
		p.Weights = append(p.Weights, whole.Weights[person])
	}
	if whole.Group != nil {
		p.Group = append(p.Group, whole.Group[person])
	}
	if whole.RatedBy != nil {
		p.RatedBy = append(p.RatedBy, make([]int32, 0, answers))
	}
	if whole.Order != nil {
		p.Order = append(p.Order, make([]float64, 0, answers))
	}
	for i, covariate := range whole.Covariates {
		p.Covariates[i].Values = append(p.Covariates[i].Values, covariate.Values[person])
	}
}

// addAnswer gives the part's latest person the answer number i of a person of the whole.
func (p *Part) addAnswer(whole *Data, person, i int, cell Cell) {
	last := len(p.Answers) - 1
	p.Answers[last] = append(p.Answers[last], cell)
	if whole.RatedBy != nil {
		p.RatedBy[last] = append(p.RatedBy[last], whole.RatedBy[person][i])
	}
	if whole.Order != nil {
		p.Order[last] = append(p.Order[last], whole.Order[person][i])
	}
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
