package report

import (
	"math"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// mapRow is one level of the person–item map, which is set as text so that names can wrap.
type mapRow struct {
	Level string
	// Share is of all persons, and Bar of the fullest row.
	Share, Bar float64
	// More counts the items that there is no room to name.
	Items []table.Tag
	More  int
}

const (
	mostLevels = 22
	// mostOnLevel is how many items a level names.
	mostOnLevel = 12
)

// addMap sets the persons and the items of a dimension side by side. Those beyond the axis join its ends.
func (a *abilities) addMap(p *testPage, dimension int, items []*item) {
	s := a.scales[dimension]
	step := chart.Step(s.axis.High-s.axis.Low, mostLevels)
	highest := math.Round(s.axis.High / step)
	lowest := math.Round(s.axis.Low / step)
	rowOf := func(theta float64) int { return int(highest - max(lowest, min(highest, math.Round(theta/step)))) }

	rows := make([]mapRow, int(highest-lowest)+1)
	shares := make([]float64, len(rows))
	for person, n := range a.matched.N {
		if n > 0 {
			shares[rowOf(a.moments.Means(person)[dimension])] += a.data.Weight(person) / a.respondents
		}
	}
	for r := range rows {
		rows[r].Level = words.Number((highest-float64(r))*step, words.Decimals(step))
		rows[r].Share = shares[r]
		rows[r].Bar = shares[r] / slices.Max(shares)
	}
	rows[0].Level = "≥ " + rows[0].Level
	rows[len(rows)-1].Level = "≤ " + rows[len(rows)-1].Level

	var unplaced []string
	for _, it := range items {
		if !it.placed() {
			unplaced = append(unplaced, it.Name)
			continue
		}
		row := &rows[rowOf(it.Difficulty)]
		if len(row.Items) < mostOnLevel {
			row.Items = append(row.Items, table.Tag{Style: string(it.Level()), Label: it.Name})
		} else {
			row.More++
		}
	}
	if s.name != "" {
		p.add("subheading", s.name)
	}
	p.add("map", rows)
	if unplaced != nil {
		p.add("note", p.Say("map.unplaced", p.List(unplaced, mostOnLevel)))
	}
}
