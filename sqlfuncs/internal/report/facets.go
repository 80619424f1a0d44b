package report

import (
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

func (a *abilities) addDimensions(p *testPage, items []*item) {
	type row struct {
		scale
		spread
		place, items int
	}
	var rows []row
	for dimension, s := range a.scales {
		own := those(items, func(it *item) bool { return slices.Contains(a.catalog.Measures[it.bank], dimension) })
		rows = append(rows, row{scale: s, spread: a.spread(dimension), place: dimension, items: len(own)})
	}
	p.begin("dimensions", p.Say("dimensions.note"))
	p.add("table", table.New("dimensions", rows,
		table.Prose(p.Say("column.dimension"), func(r row) table.Cell {
			return table.Cell{Text: r.name, Key: float64(r.place)}
		}),
		table.Figures(p.Say("column.items"), func(r row) table.Cell { return table.Count(r.items) }),
		table.Figures(p.Say("column.average"), func(r row) table.Cell {
			return table.Number(r.spread.mean, r.decimals)
		}),
		table.Figures(p.Say("trust.error"), func(r row) table.Cell { return table.Number(r.typicalError, r.decimals) }),
		table.Figures(p.Say("trust.reliability"), func(r row) table.Cell {
			return table.Number(r.variance/(r.variance+r.typicalError*r.typicalError), 2)
		}),
	))
}

func (a *abilities) addRaters(p *testPage) {
	raters := a.model.Raters
	if len(raters) == 0 {
		return
	}
	names := a.names(each(raters, func(r irt.Rater) response.ID { return r.ID }))
	places := words.Order(names)
	order := indices(len(raters))
	slices.SortStableFunc(order, func(i, j int) int {
		return compareFigures(float64(raters[j].Severity), float64(raters[i].Severity))
	})
	p.begin("raters", p.Say("raters.note"))
	p.add("table", table.New("raters", head(order, mostRows),
		table.Prose(p.Say("column.rater"), func(r int) table.Cell {
			return table.Cell{Text: names[r], Key: float64(places[r])}
		}),
		table.Figures(p.Say("column.severity"), func(r int) table.Cell {
			return table.Number(float64(raters[r].Severity), 2)
		}),
		table.Figures(p.Say("axis.error"), func(r int) table.Cell { return table.Number(float64(raters[r].SE), 2) }),
	))
}
