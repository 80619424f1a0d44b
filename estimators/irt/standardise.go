package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// standardise is the reduction step of PX-EM (Liu, Rubin & Wu 1998): the M step
// let the n persons of the reference group have any mean μ and variance v, and
// this puts the scale back. The new zero m and unit s maximise
//
//	−n·[ln s + (v + (μ − m)²)/2s²] + Σ ln prior(a·s, d + a·m)
//	+ Σ κ·[ln s − (s² + (μ′ − m)²)/2σ′²] over the groups with κ imaginary persons,
//
// for taking m = μ and s = √v would converge to the wrong point under a prior.
func (f *fit) standardise(x []float64, n float64) {
	var ad, aaSteps, a1, aa float64
	for item := range f.items {
		if u := &f.items[item]; u.weakPrior && u.free() > 0 {
			c := u.curve(x)
			ad += c.slope() * floats.Sum(c.intercepts()) / stepPriorVariance
			aaSteps += c.slope() * c.slope() * float64(c.steps) / stepPriorVariance
			a1 += c.slope() * slopePriorMean / slopePriorVariance
			aa += c.slope() * c.slope() / slopePriorVariance
		}
	}
	imaginary := 0.0
	for g, prior := range f.groupPriors {
		group := f.group(x, g)
		precision := prior.persons / (group[1] * group[1])
		ad, aaSteps, aa, imaginary = ad-precision*group[0], aaSteps+precision, aa+precision, imaginary+prior.persons
	}
	reference := f.group(x, f.reference)
	mu, v, s := reference[0], reference[1]*reference[1], reference[1]
	if !f.fixedSlope {
		s = 1
	}
	m := (n*mu/(s*s) - ad) / (n/(s*s) + aaSteps)
	v += (mu - m) * (mu - m)
	sd := math.Sqrt(v)
	if s = 1; !f.fixedSlope {
		s, sd = sd, 1
		for range 5 {
			gradient, curvature := (n*(v/(s*s)-1)+imaginary)/s+a1-aa*s, (2*n*v/(s*s)+imaginary)/(s*s)+aa
			s = max(s/2, s+gradient/curvature)
		}
	}
	for item := range f.items {
		if u := &f.items[item]; u.free() > 0 {
			u.curve(x).substitute(m, s)
			u.confine(u.span.Of(x))
		}
	}
	for g := range f.layout.Data.GroupCount() {
		group := f.group(x, g)
		group[0], group[1] = (group[0]-m)/s, group[1]/s
	}
	reference[0], reference[1] = 0, sd
}
