package cdm

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// proportions is the form of the population while it is estimated.
type proportions interface {
	// size returns the length of x, and free the degrees of freedom in it.
	size() int
	free() int
	weigh(x, dst []float64)
	// maximise sets x from the expected persons in each class.
	maximise(x, counts []float64)
	confine(x, plain []float64)
}

func (l *lattice) form(classes Classes) proportions {
	switch classes {
	case Uniform:
		return uniform{l}
	case Independent:
		return independent{l}
	}
	return saturated{l}
}

type saturated struct{ *lattice }

func (s saturated) size() int                { return len(s.first) }
func (s saturated) free() int                { return len(s.first) - 1 }
func (saturated) weigh(x, dst []float64)     { engine.FromRoots(dst, x) }
func (saturated) maximise(x, n []float64)    { engine.ToRoots(x, n) }
func (saturated) confine(x, plain []float64) { engine.ConfineRoots(x, plain) }

type uniform struct{ *lattice }

func (uniform) size() int                { return 0 }
func (uniform) free() int                { return 0 }
func (u uniform) weigh(_, dst []float64) { floats.ScaleTo(dst, 1/float64(len(u.profiles)), u.sizes) }
func (uniform) maximise(_, _ []float64)  {}
func (uniform) confine(_, _ []float64)   {}

// independent has each attribute's prevalence as a parameter. Its classes are all the profiles.
type independent struct{ *lattice }

func (p independent) size() int { return p.attributes }
func (p independent) free() int { return p.attributes }

func (independent) weigh(x, dst []float64) {
	dst[0] = 1
	for bit, prevalence := range x {
		without, with := dst[:1<<bit], dst[1<<bit:2<<bit]
		floats.ScaleTo(with, prevalence, without)
		floats.Scale(1-prevalence, without)
	}
}

func (independent) maximise(x, counts []float64) {
	shares := Block{Proportions: floats.ScaleTo(make([]float64, len(counts)), 1/floats.Sum(counts), counts)}
	for bit := range x {
		x[bit] = min(max(shares.prevalence(bit), margin), 1-margin)
	}
}

func (independent) confine(x, plain []float64) { free{}.Confine(x, plain) }
