package chart

import (
	"math"

	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// Axis is a linear scale. Low is below High.
type Axis struct {
	Label     string
	Low, High float64
	percent   bool
}

// Shares is an axis from 0% to 100%.
func Shares(label string) Axis { return Axis{Label: label, High: 1, percent: true} }

// Covering is an axis between round numbers that holds the range, however narrow.
func Covering(label string, low, high float64) Axis {
	if !(high-low > 1e-9*math.Abs(high)) {
		high = low + max(1, math.Abs(low))
	}
	step := Step(high-low, mostTicks)
	return Axis{Label: label, Low: step * math.Floor(low/step), High: step * math.Ceil(high/step)}
}

// mostTicks is how many labels fit along the narrowest chart.
const mostTicks = 8

// Step returns the smallest of 1, 2 or 5 times a power of ten that cuts a span into at most so many parts.
func Step(span float64, parts int) float64 {
	least := span / float64(parts)
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least*(1-1e-9) {
			return factor * power
		}
	}
	return 10 * power
}

// Place returns how far along the axis a value lies, from 0 to 1.
func (a Axis) Place(value float64) float64 { return max(0, min(1, (value-a.Low)/(a.High-a.Low))) }

type tick struct {
	value float64
	label string
}

func (a Axis) ticks() (ticks []tick) {
	step := Step(a.High-a.Low, mostTicks)
	if a.percent {
		step = 0.25
	}
	first := math.Ceil(a.Low/step - 1e-9)
	for i := range mostTicks + 1 {
		switch value := (first + float64(i)) * step; {
		case value > a.High+1e-9*step:
		case a.percent:
			ticks = append(ticks, tick{value, words.Percent(value)})
		default:
			ticks = append(ticks, tick{value, words.Number(value, words.Decimals(step))})
		}
	}
	return ticks
}
