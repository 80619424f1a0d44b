package propagate

import (
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// Graph is one person's factors, and the messages that they last sent. Its nodes are attributes.
type Graph struct {
	attributes []int32  // by node
	singles    []single // the answers that need one attribute
	factors    []factor // the other answers
	links      []link
	rows       []uint32 // the factors' answers, as rows of a table
	edges      []int32  // the nodes of each factor, and then the parents in each link
	state
}

// state is what changes from one sweep to the next.
type state struct {
	// messages is the log-odds of mastery that each edge's factor or link sends to its node.
	messages []float64
	// eligible is, for each link, the probability that the person has all the parents.
	eligible []float64
}

type single struct {
	row  uint32
	node int32
}

type span struct{ from, to int32 }

// factor is the answers to items with one vector.
type factor struct {
	vector      int32
	edges, rows span
}

// link ties an attribute to its parents in the hierarchy.
type link struct {
	node  int32
	edges span
}

// BytesPerAnswer is about the most that graphs take, where few items need over two attributes.
const BytesPerAnswer = 48

// compiler builds graphs, in memory that it reuses.
type compiler struct {
	*Network
	graph  Graph
	nodeOf []int32  // by attribute: 1 + its node in the graph, or 0
	tied   []uint64 // vector and row of the answers that need several attributes
}

// compile builds the graph of answers to the network's items. It is valid until the next call.
func (c *compiler) compile(answers []response.Cell) *Graph {
	g := &c.graph
	c.forget()
	for _, answer := range answers {
		vector := c.VectorOf[answer.Item()]
		row := c.row(answer.Item(), answer.Score())
		if needs := c.Vectors[vector].Needs; len(needs) == 1 {
			g.singles = append(g.singles, single{row: row, node: c.node(needs[0])})
		} else {
			c.tied = append(c.tied, uint64(vector)<<32|uint64(row))
		}
	}
	slices.Sort(c.tied)
	for i, answer := range c.tied {
		vector := int32(answer >> 32)
		if i == 0 || vector != g.factors[len(g.factors)-1].vector {
			edges := c.connect(c.Vectors[vector].Needs)
			g.factors = append(g.factors, factor{vector: vector, edges: edges, rows: span{from: int32(i)}})
		}
		g.rows = append(g.rows, uint32(answer))
		g.factors[len(g.factors)-1].rows.to = int32(i + 1)
	}
	// Parents join the graph as it is walked, and are walked in their turn.
	for node := 0; node < len(g.attributes); node++ {
		if parents := c.hierarchy.Parents[g.attributes[node]]; len(parents) > 0 {
			g.links = append(g.links, link{node: int32(node), edges: c.connect(parents)})
			g.eligible = append(g.eligible, 0.5)
		}
	}
	g.messages = append(g.messages, make([]float64, len(g.edges))...)
	return g
}

// forget empties the graph.
func (c *compiler) forget() {
	g := &c.graph
	for _, attribute := range g.attributes {
		c.nodeOf[attribute] = 0
	}
	c.tied = c.tied[:0]
	*g = Graph{
		attributes: g.attributes[:0],
		singles:    g.singles[:0],
		factors:    g.factors[:0],
		links:      g.links[:0],
		rows:       g.rows[:0],
		edges:      g.edges[:0],
		state:      state{messages: g.messages[:0], eligible: g.eligible[:0]},
	}
}

func (c *compiler) node(attribute int) int32 {
	if c.nodeOf[attribute] == 0 {
		c.graph.attributes = append(c.graph.attributes, int32(attribute))
		c.nodeOf[attribute] = int32(len(c.graph.attributes))
	}
	return c.nodeOf[attribute] - 1
}

// connect adds an edge to each attribute.
func (c *compiler) connect(attributes []int) span {
	from := len(c.graph.edges)
	for _, attribute := range attributes {
		c.graph.edges = append(c.graph.edges, c.node(attribute))
	}
	return span{int32(from), int32(len(c.graph.edges))}
}

// Compile returns a graph that is the caller's to keep, for [Solver.Expect].
func (s *Solver) Compile(answers []response.Cell) Graph {
	g := s.compile(answers)
	return Graph{
		attributes: slices.Clone(g.attributes),
		singles:    slices.Clone(g.singles),
		factors:    slices.Clone(g.factors),
		links:      slices.Clone(g.links),
		rows:       slices.Clone(g.rows),
		edges:      slices.Clone(g.edges),
		state:      state{messages: slices.Clone(g.messages), eligible: slices.Clone(g.eligible)},
	}
}
