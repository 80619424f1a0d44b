package response

// Partition is a union–find structure over the numbers below its length.
type Partition []int32

// NewPartition returns n sets of one.
func NewPartition(n int) Partition {
	p := make(Partition, n)
	for i := range p {
		p[i] = int32(i)
	}
	return p
}

// Root returns the smallest member of the set that holds i.
func (p Partition) Root(i int) int {
	for int(p[i]) != i {
		p[i] = p[p[i]]
		i = int(p[i])
	}
	return i
}

// Join merges two members' sets and reports whether they were apart.
func (p Partition) Join(i, j int) bool {
	i, j = p.Root(i), p.Root(j)
	p[max(i, j)] = int32(min(i, j))
	return i != j
}

// Links partitions the items into sets that persons link, directly or through other items.
func (d *Data) Links() Partition {
	sets, apart := NewPartition(len(d.Items)), len(d.Items)
	for person := 0; person < len(d.Answers) && apart > 1; person++ {
		for _, cell := range d.Answers[person] {
			if d.Weight(person) > 0 && sets.Join(d.Answers[person][0].Item(), cell.Item()) {
				apart--
			}
		}
	}
	return sets
}

// Part is the responses to some of the items, from the persons who answered one.
type Part struct {
	*Data
	// Person and Item give the indices in the whole.
	Person, Item []int
}

// Split divides the responses by item: into[item] is a part's index, or −1 to
// leave the item out. The tallies carry over.
func (d *Data) Split(into []int, count int) []Part {
	parts, index, sizes := make([]Part, count), make([]int, len(d.Items)), make([]int, count)
	for p := range parts {
		parts[p].Data = &Data{Sampled: d.Sampled, Groups: d.Groups, Lowest: d.Lowest}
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

// Whole returns the data as its own only part, without copying the answers.
func (d *Data) Whole() Part {
	upTo := func(n int) []int {
		all := make([]int, n)
		for i := range all {
			all[i] = i
		}
		return all
	}
	return Part{d, upTo(len(d.Persons)), upTo(len(d.Items))}
}
