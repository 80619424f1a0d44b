package response

import "slices"

// Part is the responses to some of the items, from the persons who answered one.
type Part struct {
	*Data
	// Person and Item give the indices in the whole.
	Person, Item []int
}

// Split divides the responses by item: into[item] is a part's index, or −1 to
// leave the item out. The tallies carry over. A part that is the whole copies
// nothing, and keeps the persons with no answer.
func (d *Data) Split(into []int, count int) []Part {
	if count == 1 && !slices.Contains(into, -1) {
		return []Part{{d, upTo(len(d.Persons)), upTo(len(d.Items))}}
	}
	parts, index, sizes := make([]Part, count), make([]int, len(d.Items)), make([]int, count)
	for p := range parts {
		parts[p].Data = &Data{Sampled: d.Sampled, Groups: d.Groups, Lowest: d.Lowest, Repeats: d.Repeats}
	}
	for item, p := range into {
		if p >= 0 {
			part := &parts[p]
			index[item] = len(part.Items)
			part.Item, part.Items, part.Tallies = append(part.Item, item), append(part.Items, d.Items[item]), append(part.Tallies, d.Tallies[item])
		}
	}
	var touched []int
	for person, answers := range d.Answers {
		touched = touched[:0]
		for _, cell := range answers {
			if p := into[cell.Item()]; p >= 0 {
				if sizes[p]++; sizes[p] == 1 {
					touched = append(touched, p)
				}
			}
		}
		for _, p := range touched {
			parts[p].addPerson(d, person, sizes[p])
			sizes[p] = 0
		}
		for _, cell := range answers {
			if p := into[cell.Item()]; p >= 0 {
				own := &parts[p].Answers[len(parts[p].Answers)-1]
				*own = append(*own, NewCell(index[cell.Item()], cell.Score()))
			}
		}
	}
	return parts
}

func (p *Part) addPerson(whole *Data, person, answers int) {
	p.Person, p.Persons = append(p.Person, person), append(p.Persons, whole.Persons[person])
	p.Answers, p.Cells = append(p.Answers, make([]Cell, 0, answers)), p.Cells+answers
	if whole.Weights != nil {
		p.Weights = append(p.Weights, whole.Weights[person])
	}
	if whole.Group != nil {
		p.Group = append(p.Group, whole.Group[person])
	}
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
