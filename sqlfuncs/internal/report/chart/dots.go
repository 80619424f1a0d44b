package chart

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// Point is one mark. A Name shows when the pointer rests on it.
type Point struct {
	X, Y float64
	Name string
}

func (p Point) known() bool { return !math.IsNaN(p.X + p.Y) }

// Dots draws points as circles.
func (c *Chart) Dots(style string, radius float64, points []Point) {
	c.marks(style, points, func(x, y float64) { c.canvas.Circle(x, y, radius) })
}

// Triangles draws points that must stand out from the dots, also without colour.
func (c *Chart) Triangles(style string, points []Point) {
	c.marks(style, points, func(x, y float64) { c.canvas.Path(fmt.Sprintf("M%.1f %.1fl5 9h-10z", x, y-5.5)) })
}

func (c *Chart) marks(style string, points []Point, draw func(x, y float64)) {
	c.canvas.Group(class("dots " + style))
	for _, p := range points {
		switch {
		case !p.known():
		case p.Name == "":
			draw(c.across(p.X), c.up(p.Y))
		default:
			c.canvas.Group()
			c.canvas.Title(p.Name)
			draw(c.across(p.X), c.up(p.Y))
			c.canvas.Gend()
		}
	}
	c.canvas.Gend()
}

// Cloud draws a dot in each cell of a fine grid that holds a point, so that a
// chart of a million persons stays small and does not depend on their order.
func (c *Chart) Cloud(style string, points []Point) {
	const (
		cell   = 3
		radius = 2
		rows   = 1 << 10 // more than any chart has
	)
	taken := map[int]bool{}
	for _, p := range points {
		if p.known() {
			taken[int(c.across(p.X)/cell+0.5)*rows+int(c.up(p.Y)/cell+0.5)] = true
		}
	}
	c.canvas.Group(class("dots " + style))
	for _, at := range slices.Sorted(maps.Keys(taken)) {
		c.canvas.Circle(float64(at/rows*cell), float64(at%rows*cell), radius)
	}
	c.canvas.Gend()
}

// box is the room that a label takes on one line.
type box struct{ from, to, y float64 }

func (b box) overlaps(other box) bool {
	const lineHeight = 11
	return b.from < other.to && other.from < b.to && math.Abs(b.y-other.y) < lineHeight
}

// shortLabel is the most characters of a name inside a chart.
const shortLabel = 14

// Label writes each point's name on whichever side has room, if either has.
func (c *Chart) Label(points []Point) {
	const gap = 7
	var placed []box
	fits := func(b box) bool {
		return left <= b.from && b.to <= c.size.Width && !slices.ContainsFunc(placed, b.overlaps)
	}
	names := make([]string, len(points))
	for i, p := range points {
		names[i] = p.Name
		placed = append(placed, box{c.across(p.X) - gap/2, c.across(p.X) + gap/2, c.up(p.Y)})
	}
	for i, name := range words.Distinct(names, shortLabel) {
		x := c.across(points[i].X)
		y := c.up(points[i].Y)
		// Characters of several bytes, as in Chinese, are wider.
		width := float64(5*utf8.RuneCountInString(name) + 2*len(name))
		after := box{x + gap, x + gap + width, y}
		before := box{x - gap - width, x - gap, y}
		switch {
		case fits(after):
			placed = append(placed, after)
			c.canvas.Text(after.from, y+4, name, class("name"))
		case fits(before):
			placed = append(placed, before)
			c.canvas.Text(before.to, y+4, name, class("name before"))
		}
	}
}
