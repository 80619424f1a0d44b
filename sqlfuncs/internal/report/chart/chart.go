// Package chart draws the report's plots as inline SVG. Their colours and fonts
// come from the page's style sheet, by class.
//
// It draws with svgo, on which gonum/plot's own SVG output rests. gonum/plot
// itself would add 8 MB to every host, mostly fonts that have no Chinese.
package chart

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	svg "github.com/ajstarks/svgo/float"

	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// Size is a chart's extent in units that are about a pixel on the page.
type Size struct{ Width, Height float64 }

// The sizes.
var (
	Large  = Size{440, 270}
	Medium = Size{330, 250}
	Small  = Size{300, 185}
	Low    = Size{300, 140}
)

// The margins around the plotting area.
const (
	left   = 46
	right  = 22
	top    = 24
	bottom = 36
)

// Chart is a plot under construction. What lies beyond an axis is drawn at its end.
type Chart struct {
	size   Size
	x, y   Axis
	text   strings.Builder
	canvas *svg.SVG
}

// New starts a chart with its axes.
func New(size Size, x, y Axis) *Chart {
	c := &Chart{size: size, x: x, y: y}
	c.canvas = &svg.SVG{Writer: &c.text, Decimals: 0}
	// svgo's own opening is that of a file, not of an element in a page.
	fmt.Fprintf(&c.text, `<svg viewBox="0 0 %g %g" role="img" aria-label="%s">`,
		size.Width, size.Height, template.HTMLEscapeString(y.Label+" / "+x.Label))
	c.drawAxes()
	c.canvas.Decimals = 1
	return c
}

func (c *Chart) across(x float64) float64 { return left + c.x.Place(x)*(c.size.Width-left-right) }
func (c *Chart) up(y float64) float64 {
	return c.size.Height - bottom - c.y.Place(y)*(c.size.Height-top-bottom)
}

func class(name string) string { return `class="` + name + `"` }

func (c *Chart) drawAxes() {
	var grid strings.Builder
	base := c.size.Height - bottom
	c.canvas.Group(class("x"))
	for _, tick := range c.x.ticks() {
		fmt.Fprintf(&grid, "M%.0f %.0fv4", c.across(tick.value), base)
		c.canvas.Text(c.across(tick.value), base+16, tick.label)
	}
	c.canvas.Text(c.across((c.x.Low+c.x.High)/2), c.size.Height-4, c.x.Label)
	c.canvas.Gend()
	c.canvas.Group(class("y"))
	for _, tick := range c.y.ticks() {
		fmt.Fprintf(&grid, "M%d %.0fH%.0f", left, c.up(tick.value), c.size.Width-right)
		c.canvas.Text(left-5, c.up(tick.value)+4, tick.label)
	}
	c.canvas.Gend()
	c.canvas.Text(2, 11, c.y.Label)
	c.canvas.Path(grid.String(), class("grid"))
}

// styles is the number of line styles s0, s1, … in the style sheet. Each has a colour and dashes of its own.
const styles = 6

// Style returns the style of the i-th of several lines.
func Style(i int) string { return fmt.Sprint("s", i%styles) }

// Line joins points in a style. It leaves out those above the chart.
func (c *Chart) Line(style string, xs, ys []float64) {
	var path strings.Builder
	command := "M"
	for i, x := range xs {
		if !(ys[i] <= c.y.High*(1+1e-9)) {
			command = "M"
			continue
		}
		fmt.Fprintf(&path, "%s%.1f %.1f", command, c.across(x), c.up(ys[i]))
		command = "L"
	}
	c.canvas.Path(path.String(), class("line "+style))
}

// Band shades the area between two lines.
func (c *Chart) Band(xs, lows, highs []float64) {
	var across, up []float64
	for i, x := range xs {
		across = append(across, c.across(x))
		up = append(up, c.up(highs[i]))
	}
	for i, x := range slices.Backward(xs) {
		across = append(across, c.across(x))
		up = append(up, c.up(lows[i]))
	}
	c.canvas.Polygon(across, up, class("band"))
}

// Caption names a line above one of its points, so that no reader has to match colours to a legend.
func (c *Chart) Caption(p Point) {
	const inset, lift = 8, 4
	x := max(left+inset, min(c.size.Width-right-inset, c.across(p.X)))
	c.canvas.Text(x, c.up(p.Y)-lift, words.Shorten(p.Name, shortLabel), class("name x"))
}

// SVG ends the chart. svgo has escaped all the text in it.
func (c *Chart) SVG() template.HTML {
	c.canvas.End()
	return template.HTML(c.text.String())
}
