package propagate

import (
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/response"
)

// Graph is one person's factors, and the messages that they last sent. Its nodes
// are attributes. Those that have an edge come first, and are called tied.
type Graph struct {
	attributes []int32 // by node
	tied       int
	singles    []single // the answers that need one attribute
	factors    []factor // the other answers
	// links lists the edges of each attribute that has prerequisites: its own, and then its parents'.
	links []span
	rows  []uint32 // the factors' answers, as rows of a table
	edges []int32  // their nodes

	// messages is the likelihood ratio of mastery that each edge brings to its node, at each θ.
	messages []message
	// window is the values of θ that mattered last time. It is empty at first.
	window span
	// oscillates says that the messages need damping.
	oscillates bool
}

type message [higherorder.Nodes]float32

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

// Bytes returns about the most that graphs take for one answer to an item with so many attributes.
func Bytes(attributes int) float64 {
	if attributes == 1 {
		return 12
	}
	return 24 + float64(attributes)*(8+4*higherorder.Nodes)
}

// compiler builds graphs, in memory that it reuses.
type compiler struct {
	*Network
	flat   bool // whether no attribute has parents
	graph  Graph
	nodeOf []int32  // by attribute: 1 + its node in the graph, or 0
	tied   []uint64 // vector and row of the answers that need several attributes
}

// compile builds the graph of answers to the network's items. It is valid until the next call.
func (c *compiler) compile(answers []response.Cell) *Graph {
	g := &c.graph
	c.forget()
	for _, answer := range answers {
		if vector := c.VectorOf[answer.Item()]; len(c.Vectors[vector].Needs) > 1 {
			c.tied = append(c.tied, uint64(vector)<<32|uint64(c.row(answer.Item(), answer.Score())))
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
	if !c.flat {
		c.addLinks(answers)
	}
	g.tied = len(g.attributes)
	for _, answer := range answers {
		if needs := c.Vectors[c.VectorOf[answer.Item()]].Needs; len(needs) == 1 {
			g.singles = append(g.singles, single{row: c.row(answer.Item(), answer.Score()), node: c.node(needs[0])})
		}
	}
	var neutral message
	for q := range neutral {
		neutral[q] = 1
	}
	for range g.edges {
		g.messages = append(g.messages, neutral)
	}
	return g
}

// addLinks ties each attribute that has parents to them. Parents join the graph as it is walked.
func (c *compiler) addLinks(answers []response.Cell) {
	g := &c.graph
	for _, answer := range answers {
		if needs := c.Vectors[c.VectorOf[answer.Item()]].Needs; len(c.hierarchy.Parents[needs[0]]) > 0 {
			c.node(needs[0])
		}
	}
	for node := 0; node < len(g.attributes); node++ { //nolint:intrange // The list grows in the loop.
		attribute := int(g.attributes[node])
		if parents := c.hierarchy.Parents[attribute]; len(parents) > 0 {
			own := c.connect([]int{attribute})
			g.links = append(g.links, span{own.from, c.connect(parents).to})
		}
	}
	// With parents before their children, a sweep down the list and back settles a tree.
	depth := func(link span) int { return len(c.hierarchy.Ancestors[g.attributes[g.edges[link.from]]]) }
	slices.SortStableFunc(g.links, func(a, b span) int { return depth(a) - depth(b) })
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
		messages:   g.messages[:0],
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
		messages:   slices.Clone(g.messages),
		tied:       g.tied,
	}
}
