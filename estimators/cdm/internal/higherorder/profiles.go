package higherorder

import "gonum.org/v1/gonum/floats"

// Profiles walks the tree of all profiles that a hierarchy allows, deciding one
// attribute at each level, so that profiles share the products of their common attributes.
type Profiles struct {
	order    []int
	requires []uint32 // the parents of each attribute, as a profile
	tables   *Tables
	levels   []Row // the product down to each level
}

// NewProfiles prepares the walk. There are at most 32 attributes.
func NewProfiles(h Hierarchy, tables *Tables) *Profiles {
	n := len(h.Order)
	p := &Profiles{order: h.Order, requires: make([]uint32, n), tables: tables, levels: make([]Row, n+1)}
	for attribute, parents := range h.Parents {
		for _, parent := range parents {
			p.requires[attribute] |= 1 << parent
		}
	}
	floats.AddConst(1, p.levels[0][:])
	return p
}

// Each shows every profile to see, with its probability at each node.
func (p *Profiles) Each(see func(profile uint32, given *Row)) {
	p.walk(0, 0, nil, new(Row), func(profile uint32, given, _ *Row) { see(profile, given) })
}

// Shares returns each profile's share under a distribution of θ.
func (p *Profiles) Shares(weights *Row) []float64 {
	shares := make([]float64, 1<<len(p.order))
	p.Each(func(profile uint32, given *Row) { shares[profile] = floats.Dot(given[:], weights[:]) })
	return shares
}

// Count adds to the attributes' counts. The persons with a profile at each node
// are its probability there, times the row that factor returns.
func (p *Profiles) Count(counts Counts, factor func(profile uint32) *Row) {
	p.walk(0, 0, &counts, new(Row), func(profile uint32, given, persons *Row) {
		floats.MulTo(persons[:], given[:], factor(profile)[:])
	})
}

// leaf is shown a profile and its probabilities, and may set its persons.
type leaf func(profile uint32, given, persons *Row)

// walk visits the profiles that begin with the given one, and sets persons to their sum if there are counts.
func (p *Profiles) walk(level int, profile uint32, counts *Counts, persons *Row, visit leaf) {
	given := &p.levels[level]
	if level == len(p.order) {
		visit(profile, given, persons)
		return
	}
	attribute := p.order[level]
	next := &p.levels[level+1]
	if required := p.requires[attribute]; profile&required != required {
		*next = *given
		p.walk(level+1, profile, counts, persons, visit)
		return
	}
	mastery := &p.tables.Mastery[attribute]
	for node := range next {
		next[node] = given[node] * (1 - mastery[node])
	}
	p.walk(level+1, profile, counts, persons, visit)
	lacking := *persons
	for node := range next {
		next[node] = given[node] * mastery[node]
	}
	p.walk(level+1, profile|1<<attribute, counts, persons, visit)
	if counts != nil {
		floats.Add(counts.Lacking[attribute][:], lacking[:])
		floats.Add(counts.Held[attribute][:], persons[:])
		floats.Add(persons[:], lacking[:])
	}
}
