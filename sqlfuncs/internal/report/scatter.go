package report

import (
	"html/template"
	"math"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// addShares sets the persons and the items of a model with one dimension against their raw results.
func (a *abilities) addShares(p *testPage, items []*item) {
	items = those(items, func(it *item) bool { return !math.IsNaN(it.Share) })
	if len(items) == 0 {
		return
	}
	s := a.scales[0]
	shares := chart.Shares(p.shareTitle())
	people := figure{Title: a.Say("shares.people"), Caption: a.Say("shares.people.caption")}
	people.Chart = a.drawPersons(shares)

	// A nearly flat item can lie anywhere, and would squeeze the others into a line.
	within := func(it *item) float64 { return max(s.mean-2*reach*s.sd, min(s.mean+2*reach*s.sd, it.Difficulty)) }
	difficulty := figure{Title: a.Say("shares.difficulty"), Caption: a.Say("shares.difficulty.caption")}
	difficulty.Chart = scatter(items, shares, a.Say("column.difficulty"), within, s.mean)

	slopes := figure{Title: a.Say("shares.discrimination"), Caption: a.Say("shares.discrimination.caption")}
	label := a.Say("column.discrimination")
	slope := func(it *item) float64 { return it.Discrimination }
	if !slices.ContainsFunc(items, func(it *item) bool { return it.Discrimination != items[0].Discrimination }) {
		people.Caption = a.Say("shares.people.equal")
		slopes.Caption = a.Say("shares.discrimination.equal")
		label = a.Say("axis.correlation")
		slope = func(it *item) float64 { return it.RRest }
	}
	slopes.Chart = scatter(items, shares, label, slope, 0)

	p.begin("shares", "")
	p.add("figures", []figure{people, difficulty, slopes})
}

func (a *abilities) drawPersons(shares chart.Axis) template.HTML {
	points := make([]chart.Point, len(a.matched.N))
	for person := range points {
		points[person] = chart.Point{X: a.shareOfPoints(person), Y: a.moments.Means(person)[0]}
	}
	c := chart.New(chart.Medium, shares, a.scales[0].axis)
	c.Cloud("s0 faint", points)
	return c.SVG()
}

// scatter plots a figure of the items against their share correct, on an axis that includes an anchor.
func scatter(items []*item, shares chart.Axis, label string, figure func(*item) float64, anchor float64) template.HTML {
	const (
		mostNamed    = 500
		mostLabelled = 8
		crowd        = 100 // more items than this get smaller dots
	)
	var sound, faulty, others []chart.Point
	low := anchor
	high := anchor
	for i, it := range items {
		point := chart.Point{X: it.Share, Y: figure(it), Name: it.Name}
		if math.IsNaN(point.Y) {
			continue
		}
		low = min(low, point.Y)
		high = max(high, point.Y)
		switch {
		case i >= mostNamed:
			others = append(others, point)
		case it.faulty():
			faulty = append(faulty, point)
		default:
			sound = append(sound, point)
		}
	}
	c := chart.New(chart.Medium, shares, chart.Covering(label, low, high))
	radius := 3.5
	if len(items) > crowd {
		radius = 2
	}
	c.Cloud("s0 faint", others)
	c.Dots("s0 faint", radius, sound)
	c.Triangles("s1", faulty)
	if len(items) <= mostLabelled {
		faulty = append(faulty, sound...)
	}
	c.Label(head(faulty, mostLabelled))
	return c.SVG()
}
