// Package chart draws the report's plots as inline SVG. Their colours and fonts
// come from the page's style sheet, by class.
//
// It draws with svgo, on which gonum/plot's own SVG output rests. Importing
// gonum/plot itself was measured to add 8 MB to a 21 MB program, mostly fonts
// that have no Chinese, and 0.3 ms to the 3.4 ms start of every host.
package chart

import (
	"fmt"
	"html/template"
	"strings"

	svg "github.com/ajstarks/svgo/float"
)

// Size is a chart's extent in units that are about a pixel on the page.
type Size struct{ Width, Height float64 }

// The sizes.
var (
	Large  = Size{440, 270}
	Medium = Size{330, 250}
	Small  = Size{300, 185}
)

// The margins around the plotting area.
const left, right, top, bottom = 40, 18, 24, 36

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
		size.Width, size.Height, template.HTMLEscapeString(y.Label+" against "+strings.ToLower(x.Label)))
	c.drawAxes()
	c.canvas.Decimals = 1
	return c
}

func (c *Chart) across(x float64) float64 { return left + c.x.place(x)*(c.size.Width-left-right) }
func (c *Chart) up(y float64) float64 {
	return c.size.Height - bottom - c.y.place(y)*(c.size.Height-top-bottom)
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

// Line joins points, in the colour of a style. It leaves out those above the chart.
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

// SVG ends the chart. svgo has escaped all the text in it.
func (c *Chart) SVG() template.HTML {
	c.canvas.End()
	return template.HTML(c.text.String())
}

// Shorten cuts text to at most so many characters, and makes it valid UTF-8.
func Shorten(text string, longest int) string {
	runes := []rune(text[:min(len(text), 4*longest+4)])
	if len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return string(runes)
}
