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
	i = p.Root(i)
	j = p.Root(j)
	p[max(i, j)] = int32(min(i, j))
	return i != j
}

// Links partitions the items into sets that persons link, directly or through other items.
func (d *Data) Links() Partition {
	sets := NewPartition(len(d.Items))
	apart := len(d.Items)
	for person := 0; person < len(d.Answers) && apart > 1; person++ {
		for _, cell := range d.Answers[person] {
			if d.Weight(person) > 0 && sets.Join(d.Answers[person][0].Item(), cell.Item()) {
				apart--
			}
		}
	}
	return sets
}
