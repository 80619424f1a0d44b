// Package quadrature is the E step of an item response model with one dimension.
//
// Posteriors lie on an equally spaced grid. Usually the items are tabulated on
// the same grid. Two routes tabulate them on other nodes and interpolate, so that
// work and memory follow the answers: one for banks of many thin items, and one
// for raters. Interpolation is linear, so its transpose turns a posterior into
// expected counts at the items' nodes, and the M step is the same on every route.
package quadrature

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Integrator runs E steps on one set of responses. Lay a grid, set every group, item and severity, and then call
// [Integrator.Expect].
type Integrator struct {
	route
	*tables
	// Noise is how far rounding can move the log-likelihood.
	Noise float64
}

// route is one way to run the E step.
type route interface {
	// MostSpacing returns the widest grid on which the route can follow items with this slope.
	MostSpacing(slope float64) float64
	// Suits reports whether the items' nodes still do for these demands.
	Suits(d Demands) bool
	// Peak returns about the most test information that one person has at any of so many points. Information
	// sets an item's; workers call it at the same time.
	Peak(points int, information func(worker, item int, dst []float64)) (float64, error)
	// SetItem takes an item's log-probabilities at ItemNodes. Workers may call it at the same time.
	SetItem(item int, logP engine.Table)
	// Expect sets the expected counts, and returns the marginal log-likelihood.
	Expect() (float64, error)
	// ExpectExactly is Expect in the route's best precision.
	ExpectExactly() error
	// LogLikelihood returns the marginal log-likelihood in the route's best precision.
	LogLikelihood() (float64, error)
	// Missing adds the missing information of Louis (1982) to sum.
	Missing(scores Scores, sum engine.Outer) error

	// lay chooses ItemNodes for Nodes, and makes the tables.
	lay(d Demands) error
}

// Demands is what the items' nodes must allow for.
type Demands struct {
	// Slope is that of a steep item, and Severity the largest severity in size.
	Slope, Severity float64
}

// tables is what all routes have.
type tables struct {
	job  *work.Job
	data *response.Data
	// first holds each item's first row, after the groups' rows, and then the number of rows.
	first  []int
	counts engine.Table
	// exacting asks an interpolation for all the accuracy that it has.
	exacting bool

	// Nodes are the persons' grid, and ItemNodes the abilities at which items are tabulated.
	Nodes, ItemNodes []float64
	// GroupLogP is for the caller to set, and GroupCounts is the expected persons. Each has a row for each group.
	GroupLogP, GroupCounts engine.Table
	// Severities is for the caller to set, and so are the variances over which each is to be averaged.
	Severities, SeverityVariances []float64
	// Raters is what the last E step found of each.
	Raters []RaterEvidence
}

// RaterEvidence holds the derivatives of the log-likelihood in a rater's severity.
type RaterEvidence struct {
	// Information takes the abilities as known, and Observed does not.
	Gradient, Information, Observed float64
	// Followed is Σ k² over the rater's persons, whose abilities each move by k times a change in the severity.
	Followed float64
}

// New prepares E steps for items with these numbers of categories. Thin asks for the route for many thin items.
func New(job *work.Job, data *response.Data, categories []int, control engine.Control, thin bool) (*Integrator, error) {
	t := &tables{job: job, data: data, first: make([]int, len(categories)+1)}
	t.first[0] = data.GroupCount()
	for item, n := range categories {
		t.first[item+1] = t.first[item] + n
	}
	t.Severities = make([]float64, len(data.Raters))
	t.SeverityVariances = make([]float64, len(data.Raters))
	t.Raters = make([]RaterEvidence, len(data.Raters))

	longest := 0
	for _, answers := range data.Answers {
		longest = max(longest, len(answers))
	}
	precision := engine.ChoosePrecision(control, data.Responses(), longest)
	g := &Integrator{tables: t, Noise: precision.Noise}
	var err error
	// The engine's sums for standard errors are in float32, which loses the little that a few persons with thousands of
	// answers each leave of the information on the scale. Interpolation on its most nodes does not, and is faster.
	t.exacting = !thin && engine.ChoosePrecision(engine.Control{}, 0, longest).Double
	switch {
	case data.RatedBy == nil && !thin && !t.exacting:
		g.route, err = newDirect(t, categories, precision.Double)
	case precision.Double:
		g.route, err = newIndirect[float64](t)
	default:
		g.route, err = newIndirect[float32](t)
	}
	return g, err
}

// Lay makes a grid of so many nodes, a multiple of kernel.Block, from low to high.
func (g *Integrator) Lay(low, high float64, count int, d Demands) error {
	if err := g.job.Afford(8*float64(count)*float64(g.first[0]+1), "the grid of abilities"); err != nil {
		return err
	}
	g.Nodes = floats.Span(make([]float64, count), low, high)
	return g.lay(d)
}

// Counts returns the expected number of answers in each category of an item, at each of ItemNodes. Where the route
// interpolates, a few are slightly negative.
func (t *tables) Counts(item int) engine.Table { return t.itemRows(t.counts, item) }

func (t *tables) itemRows(table engine.Table, item int) engine.Table {
	table.Values = table.Values[t.first[item]*table.Width : t.first[item+1]*table.Width]
	return table
}

func (t *tables) rows() int { return t.first[len(t.first)-1] }

func (t *tables) items() int { return len(t.first) - 1 }

// itemsPerTask is enough items to repay handing them to a worker.
const itemsPerTask = 256

// EachItem visits every item, on all workers.
func (t *tables) EachItem(visit func(worker, item int)) error {
	return t.job.Ranges(t.items(), itemsPerTask, func(worker, from, to int) {
		for item := from; item < to; item++ {
			visit(worker, item)
		}
	})
}

// Scores gives the complete-data score functions. The parameters are numbered as the spans say, and then come the
// raters' severities.
type Scores struct {
	Groups, Items []engine.Span
	FirstRater    int
	// Group sets the score on each of a group's parameters at Nodes, and Item those of each category at ItemNodes.
	// Workers call Item at the same time.
	Group func(group int, room func(k int) []float32)
	Item  func(worker, item int, room func(category, k int) []float32)
	// Negligible is the share of the first term at which the series for a posterior covariance is cut.
	Negligible float32
}

// unlimited is the MostSpacing of a route that can use any grid.
var unlimited = math.Inf(1)
