// Package propagate works out a person's posterior under the higher-order
// population by belief propagation (Pearl 1988), in time that follows their answers.
//
// Given θ the attributes are independent, and an item ties only its own few. So
// messages are passed at each value of θ by itself, which leaves θ out of every
// loop. A person's graph has the attributes that their answers bear on, a factor
// for all the answers with the same Q-vector, and a link for each attribute that
// has prerequisites. The result is exact where those form no loop.
package propagate

import (
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/rule"
)

// Item is an item scored 0 or 1, or one step of an item.
type Item struct {
	Kind rule.Kind
	// Needs lists its attributes, in the order of its patterns' bits.
	Needs []int
}

// Vector is what items with the same attributes and the same cells share.
type Vector struct {
	// Kind is DINA or DINO for a gate, and GDINA for a cell to each pattern.
	Kind  rule.Kind
	Needs []int
}

// Cells returns the number of cells.
func (v Vector) Cells() int { return v.Kind.Parameters(len(v.Needs)) }

// Network is a bank's structure. A table of the network has, for each item, a
// row for a wrong answer and a row for a right one, with a number for each cell.
type Network struct {
	Vectors  []Vector
	VectorOf []int32 // by item

	hierarchy higherorder.Hierarchy
	first     []uint32 // where each item's rows begin in a table, and then the table's length
}

// NewNetwork finds the items' distinct vectors.
func NewNetwork(items []Item, hierarchy higherorder.Hierarchy) *Network {
	n := &Network{VectorOf: make([]int32, len(items)), hierarchy: hierarchy, first: make([]uint32, len(items)+1)}
	index := map[string]int32{}
	for i, item := range items {
		v := n.vector(item)
		key := fmt.Sprint(v)
		if _, known := index[key]; !known {
			index[key] = int32(len(n.Vectors))
			n.Vectors = append(n.Vectors, v)
		}
		n.VectorOf[i] = index[key]
		n.first[i+1] = n.first[i] + 2*uint32(v.Cells())
	}
	return n
}

// vector leaves out of a gate the attributes that the hierarchy makes redundant, which would close a loop.
func (n *Network) vector(item Item) Vector {
	v := Vector(item)
	switch item.Kind {
	case rule.DINA:
		v.Needs = n.hierarchy.WithoutAncestors(item.Needs)
	case rule.DINO:
		v.Needs = n.hierarchy.WithoutDescendants(item.Needs)
	}
	if !v.Kind.Gated() || len(v.Needs) == 1 {
		v.Kind = rule.GDINA
	}
	return v
}

// Attributes returns their number.
func (n *Network) Attributes() int { return len(n.hierarchy.Order) }

// NewTable returns a table of zeros.
func (n *Network) NewTable() []float64 { return make([]float64, n.first[len(n.first)-1]) }

// Rows returns an item's part of a table.
func (n *Network) Rows(table []float64, item int) rule.Counts {
	rows := table[n.first[item]:n.first[item+1]]
	return rule.Counts{Wrong: rows[:len(rows)/2], Right: rows[len(rows)/2:]}
}

// row returns where the row of a score begins.
func (n *Network) row(item, score int) uint32 {
	return n.first[item] + uint32(score)*(n.first[item+1]-n.first[item])/2
}

// Parameters is the values of a network's probabilities.
type Parameters struct {
	Population *higherorder.Tables

	network *Network
	p, logP []float64
}

// NewParameters returns parameters that are all still to be set.
func (n *Network) NewParameters() *Parameters {
	return &Parameters{network: n, p: n.NewTable(), logP: n.NewTable()}
}

// negligible is the least probability of an answer or a message. An answer that the
// model calls impossible then leaves a posterior, and products of twenty such do not underflow.
const negligible = 1e-12

// SetItem takes an item's chance of success in each cell.
func (p *Parameters) SetItem(item int, chances []float64) {
	plain := p.network.Rows(p.p, item)
	logs := p.network.Rows(p.logP, item)
	for cell, chance := range chances {
		plain.Right[cell] = max(chance, negligible)
		plain.Wrong[cell] = max(1-chance, negligible)
		logs.Right[cell] = math.Log(plain.Right[cell])
		logs.Wrong[cell] = math.Log(plain.Wrong[cell])
	}
}

// Chances returns the probabilities of an item's wrong and right answer in each cell.
func (p *Parameters) Chances(item int) rule.Counts { return p.network.Rows(p.p, item) }
