package report

import (
	"math"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// mapRow is one level of the person–item map, which is set as text so that names can wrap.
type mapRow struct {
	Level string
	// Share is of all persons, and Bar of the fullest row.
	Share, Bar float64
	Items      listing[*item]
}

// drawMap returns the levels from the highest down. Items beyond the axis join its ends.
func (a *abilities) drawMap(items []*item) []mapRow {
	const mostLevels, mostNames = 22, 12
	step := chart.Step(a.axis.High-a.axis.Low, mostLevels)
	highest, lowest := math.Round(a.axis.High/step), math.Round(a.axis.Low/step)
	rowOf := func(theta float64) int { return int(highest - max(lowest, min(highest, math.Round(theta/step)))) }
	rows := make([]mapRow, int(highest-lowest)+1)
	persons, placed, total := make([]float64, len(rows)), make([][]*item, len(rows)), 0.0
	for person, score := range a.scores {
		if w := a.matched.Data.Weight(person); score.Theta.Known() {
			persons[rowOf(float64(score.Theta))] += w
			total += w
		}
	}
	for _, it := range items {
		placed[rowOf(it.Difficulty)] = append(placed[rowOf(it.Difficulty)], it)
	}
	for r := range rows {
		level := chart.Number((highest-float64(r))*step, chart.Decimals(step))
		rows[r] = mapRow{level, persons[r] / total, persons[r] / slices.Max(persons), list(placed[r], mostNames)}
	}
	rows[0].Level, rows[len(rows)-1].Level = "≥ "+rows[0].Level, "≤ "+rows[len(rows)-1].Level
	return rows
}
