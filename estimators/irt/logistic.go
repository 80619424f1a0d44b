package irt

import (
	"fmt"
	"math"
)

// Logistic is a 0/1 item given by its parameters alone.
type Logistic struct{ slope, intercept, floor float64 }

// NewLogistic checks an item's parameters.
func NewLogistic(a, b, c, scale float64) (Logistic, error) {
	if !(math.Abs(a) < largest && math.Abs(b) < largest && 0 <= c && c < 1 && 0 < scale && scale < largest) {
		return Logistic{}, fmt.Errorf("a is %v, b is %v, c is %v and scale is %v; a and b must be below %g in size, c from 0 to below 1, and scale above 0", a, b, c, scale, largest)
	}
	return Logistic{scale * a, -scale * a * b, c}, nil
}

// At returns the chance of a right answer and the Fisher information at one ability.
func (l Logistic) At(theta float64) (p, information float64) {
	const saturated = 600 // as in the kernels
	odds := math.Exp(min(max(-l.slope*theta-l.intercept, -saturated), saturated))
	sigma, out := 1/(1+odds), []float64{0}
	curve{ThreePL, 1, []float64{l.slope, l.intercept, l.floor}}.binaryInformation([]float64{sigma}, []float64{odds * sigma}, out)
	return l.floor + (1-l.floor)*sigma, out[0]
}
