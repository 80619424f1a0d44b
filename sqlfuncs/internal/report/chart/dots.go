package chart

import (
	"maps"
	"math"
	"slices"
	"unicode/utf8"
)

// Point is one dot. A Name shows when the pointer rests on it.
type Point struct {
	X, Y float64
	Name string
}

func (p Point) known() bool { return !math.IsNaN(p.X + p.Y) }

// Dots draws points in the colour of a style.
func (c *Chart) Dots(style string, radius float64, points []Point) {
	c.canvas.Group(class("dots " + style))
	for _, p := range points {
		switch {
		case !p.known():
		case p.Name == "":
			c.canvas.Circle(c.across(p.X), c.up(p.Y), radius)
		default:
			c.canvas.Group()
			c.canvas.Title(p.Name)
			c.canvas.Circle(c.across(p.X), c.up(p.Y), radius)
			c.canvas.Gend()
		}
	}
	c.canvas.Gend()
}

// Cloud draws a dot in each cell of a fine grid that holds a point, so that a
// chart of a million persons stays small and does not depend on their order.
func (c *Chart) Cloud(style string, points []Point) {
	const cell, radius, rows = 3, 2, 1 << 10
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

// Label writes each point's name on whichever side has room, if either has.
func (c *Chart) Label(points []Point) {
	const gap, longest = 7, 14
	var placed []box
	fits := func(b box) bool {
		return left <= b.from && b.to <= c.size.Width && !slices.ContainsFunc(placed, b.overlaps)
	}
	for _, p := range points {
		placed = append(placed, box{c.across(p.X) - gap/2, c.across(p.X) + gap/2, c.up(p.Y)})
	}
	for _, p := range points {
		x, y, name := c.across(p.X), c.up(p.Y), Shorten(p.Name, longest)
		// Characters of several bytes, as in Chinese, are wider.
		width := float64(5*utf8.RuneCountInString(name) + 2*len(name))
		if after := (box{x + gap, x + gap + width, y}); fits(after) {
			placed = append(placed, after)
			c.canvas.Text(after.from, y+4, name, class("name"))
		} else if before := (box{x - gap - width, x - gap, y}); fits(before) {
			placed = append(placed, before)
			c.canvas.Text(before.to, y+4, name, class("name before"))
		}
	}
}
