package quadrature

import (
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
)

// direct tabulates the items on the persons' grid, and runs the engine's E step.
type direct struct {
	*tables
	layout *engine.Layout
	logP   engine.Table
	expect func(logP, counts engine.Table) (float64, error)
	// countBytes is the size of an element of a worker's table of counts.
	countBytes int
}

func newDirect(t *tables, categories []int, double bool) (*direct, error) {
	layout, err := engine.NewLayout(t.job, t.data, categories, model.UsualPoints)
	if err != nil {
		return nil, err
	}
	if double {
		return &direct{tables: t, layout: layout, expect: layout.Expecter(t.job), countBytes: 8}, nil
	}
	return &direct{tables: t, layout: layout, expect: layout.SingleExpecter(t.job), countBytes: 4}, nil
}

func (*direct) MostSpacing(float64) float64 { return unlimited }

func (*direct) Suits(Demands) bool { return true }

func (d *direct) lay(Demands) error {
	const logPAndCounts = 2
	if err := d.layout.AffordCounts(d.job, len(d.Nodes), logPAndCounts, d.countBytes); err != nil {
		return err
	}
	d.ItemNodes = d.Nodes
	d.logP = engine.NewTable(d.rows(), len(d.Nodes))
	d.counts = engine.NewTable(d.rows(), len(d.Nodes))
	d.GroupLogP = d.layout.Groups(d.logP)
	d.GroupCounts = d.layout.Groups(d.counts)
	return nil
}

func (d *direct) Peak(points int, information func(worker, item int, dst []float64)) (float64, error) {
	if err := d.layout.Afford(d.job, points, 1); err != nil {
		return 0, err
	}
	table := engine.NewTable(d.rows(), points)
	err := d.EachItem(func(worker, item int) {
		rows := d.itemRows(table, item)
		information(worker, item, rows.Row(0))
		for category := 1; category < rows.Len(); category++ {
			copy(rows.Row(category), rows.Row(0))
		}
	})
	if err != nil {
		return 0, err
	}
	return d.layout.Peak(d.job, table)
}

func (d *direct) SetItem(item int, logP engine.Table) {
	copy(d.itemRows(d.logP, item).Values, logP.Values)
}

func (d *direct) Expect() (float64, error) { return d.expect(d.logP, d.counts) }

func (d *direct) ExpectExactly() error {
	counts, _, err := d.layout.Expect(d.job, d.logP)
	copy(d.counts.Values, counts.Values)
	return err
}

func (d *direct) LogLikelihood() (float64, error) { return d.layout.Posteriors(d.job, d.logP, nil) }

func (d *direct) Missing(scores Scores, sum engine.Outer) error {
	table, err := d.layout.NewScores(d.job, len(d.Nodes), scores.Groups, scores.Items)
	if err != nil {
		return err
	}
	for group := range scores.Groups {
		scores.Group(group, func(k int) []float32 { return table.OfGroup(group, k) })
	}
	err = d.EachItem(func(worker, item int) {
		scores.Item(worker, item, func(category, k int) []float32 { return table.OfItem(item, category, k) })
	})
	if err != nil {
		return err
	}
	return table.Missing(d.job, d.logP, d.Nodes, scores.Negligible, sum)
}
