package report

import (
	"html/template"
	"math"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// drawShares sets persons and items against their raw results.
func (a *abilities) drawShares(items []*item) {
	share := "Share correct"
	if anyPartialCredit(items) {
		share = "Share of points"
	}
	a.drawPersons(share)
	reach := a.axis.High - a.axis.Low
	// A nearly flat item can lie anywhere, and would squeeze the others into a line.
	a.Difficulty = scatter(items, share, "Difficulty", func(it *item) float64 {
		return max(a.axis.Low-reach/2, min(a.axis.High+reach/2, it.Difficulty))
	}, a.Mean)
	a.EqualSlopes = !slices.ContainsFunc(items, func(it *item) bool { return it.Discrimination != items[0].Discrimination })
	a.Correlations = a.EqualSlopes && slices.ContainsFunc(items, func(it *item) bool { return !math.IsNaN(it.RRest) })
	if a.Correlations {
		a.Discrimination = scatter(items, share, "Correlation with the rest", func(it *item) float64 { return it.RRest }, 0)
	} else {
		a.Discrimination = scatter(items, share, "Discrimination", func(it *item) float64 { return it.Discrimination }, 0)
	}
}

func (a *abilities) drawPersons(shareLabel string) {
	block, categories := a.matched.Blocks[0], a.model.Catalog().Categories
	points := make([]chart.Point, len(block.Answers))
	for i, answers := range block.Answers {
		earned, possible := 0, 0
		for _, cell := range answers {
			earned, possible = earned+cell.Score(), possible+categories[block.Bank[cell.Item()]]-1
		}
		points[i] = chart.Point{X: float64(earned) / float64(possible), Y: float64(a.scores[block.Person[i]].Theta)}
	}
	c := chart.New(chart.Medium, chart.Shares(shareLabel), a.axis)
	c.Cloud("s0 faint", points)
	a.ByShare = c.SVG()
}

// scatter plots a figure of the items against their share correct, on an axis that includes an anchor.
func scatter(items []*item, shareLabel, label string, figure func(*item) float64, anchor float64) template.HTML {
	const mostNamed, mostLabelled = 500, 8
	var sound, flagged, others []chart.Point
	low, high := anchor, anchor
	for i, it := range items {
		p := chart.Point{X: it.Share, Y: figure(it), Name: it.Name}
		if math.IsNaN(p.X + p.Y) {
			continue
		}
		low, high = min(low, p.Y), max(high, p.Y)
		switch l := it.Level(); {
		case i >= mostNamed:
			others = append(others, p)
		case l == serious || l == warning:
			flagged = append(flagged, p)
		default:
			sound = append(sound, p)
		}
	}
	c := chart.New(chart.Medium, chart.Shares(shareLabel), chart.Covering(label, low, high))
	radius := 3.5
	if len(items) > 100 {
		radius = 2
	}
	c.Cloud("s0 faint", others)
	c.Dots("s0 faint", radius, sound)
	c.Dots("s1", radius, flagged)
	if len(items) <= mostLabelled {
		flagged = append(flagged, sound...)
	}
	c.Label(head(flagged, mostLabelled))
	return c.SVG()
}
