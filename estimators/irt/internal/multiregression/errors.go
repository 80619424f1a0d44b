package multiregression

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/response"
)

const (
	// mostCoefficients is the limit on terms times dimensions, whose cube the inversion costs.
	mostCoefficients = 2000
	// mostDifferenced is the number of dimensions up to which the information on Σ is the observed one, which takes a
	// pass over the persons for each element. Beyond it, it is that of normal scores of the mean reliability.
	mostDifferenced = 8
)

// Invert works out the covariance of the parameters, which [Fit.Variances] and [Fit.Influences] need.
func (f *Fit) Invert() error {
	if f.coefficients() > mostCoefficients {
		return fmt.Errorf("%d terms on %d dimensions make %d coefficients and the limit is %d; "+
			"leave some covariates out",
			f.terms(), len(f.Regressed), f.coefficients(), mostCoefficients)
	}
	information, err := f.coefficientsInformation()
	if err != nil {
		return err
	}
	// On a bound the observed information need not be positive definite.
	if len(f.Regressed) <= mostDifferenced && !f.onBound() {
		f.covariance = information.Block(engine.Span{To: information.N})
		if err := f.addObservedInformation(f.covariance); err != nil {
			return err
		}
		f.covariance.Invert()
		if !math.IsNaN(*f.covariance.At(0, 0)) {
			return nil
		}
	}
	first := f.coefficients()
	covariance.Information(f.meanInformation(), func(i, j int, v float64) {
		*information.At(first+i, first+j) = f.persons * v
	})
	f.covariance = information
	f.covariance.Invert()
	return nil
}

// coefficientsInformation returns a matrix for all the parameters, with Σ W ⊗ x·xᵀ in the coefficients' part.
func (f *Fit) coefficientsInformation() (engine.Symmetric, error) {
	information := engine.NewSymmetric(len(f.estimate.X))
	for j := range f.Regressed {
		for k := range j + 1 {
			gram, err := f.Design.Gram(f.job, f.latest.informations[covariance.Position(j, k)])
			if err != nil {
				return information, err
			}
			for a := range gram.N {
				for b := range gram.N {
					*information.At(j*gram.N+a, k*gram.N+b) = *gram.At(a, b)
				}
			}
		}
	}
	for i := range f.coefficients() {
		*information.At(i, i) += f.precision()
	}
	return information, nil
}

// addObservedInformation fills in the rows of Σ, by forward differences of the gradient.
func (f *Fit) addObservedInformation(information engine.Symmetric) error {
	const h = 1e-5
	x := f.estimate.X
	d := f.newDerivatives()
	if _, err := f.differentiate(x, propagation.Accuracy{Absolute: 1e-10}, &d); err != nil {
		return err
	}
	base := f.gradient(x, &d)
	for i := f.coefficients(); i < len(x); i++ {
		moved := slices.Clone(x)
		moved[i] += h
		if _, err := f.differentiate(moved, propagation.Accuracy{Absolute: 1e-10, Relative: 1e-3}, &d); err != nil {
			return err
		}
		for k, value := range f.gradient(moved, &d)[:i+1] {
			*information.At(i, k) = (base[k] - value) / h
		}
	}
	return nil
}

func (f *Fit) atLeastSD(j int) bool {
	return math.Sqrt(f.estimate.X[f.varianceIndex(j)]) <= 1.01*covariance.LeastSD
}

// onBound reports whether a residual SD, or a contrast between the residuals, has all but vanished.
func (f *Fit) onBound() bool {
	for j := range f.Regressed {
		if f.atLeastSD(j) {
			return true
		}
	}
	return !covariance.ClearOfSingular(covariance.Correlations(f.residual(f.estimate.X)), 2*covariance.LeastEigenvalue)
}

// effects returns, for each parameter, the change in the estimates for a unit of gradient.
func (f *Fit) effects() [][]float64 {
	rows := make([][]float64, f.covariance.N)
	row := make([]float64, f.covariance.N)
	for i := range rows {
		for k := range row {
			row[k] = *f.covariance.At(i, k)
		}
		rows[i] = make([]float64, (f.terms()+1)*len(f.Regressed))
		f.reportChange(rows[i], row)
	}
	return rows
}

// Variances implements [regression.Estimator]. With T the map of reportChange, they are the diagonal of T·C·Tᵀ.
func (f *Fit) Variances() []float64 {
	effects := f.effects()
	variances := make([]float64, len(effects[0]))
	mapped := make([]float64, len(effects[0]))
	column := make([]float64, len(effects))
	for k := range variances {
		for i := range column {
			column[i] = effects[i][k]
		}
		f.reportChange(mapped, column)
		variances[k] = mapped[k]
	}
	return variances
}

// Influences implements [regression.Estimator].
func (f *Fit) Influences() func(person int, dst []float64) {
	effects := f.effects()
	row := make([]float64, f.terms())
	return func(person int, dst []float64) {
		clear(dst)
		f.Design.Row(row, person)
		for j := range f.Regressed {
			for a, value := range row {
				floats.AddScaled(dst, value*f.latest.scores[j][person], effects[j*len(row)+a])
			}
			for k := range j + 1 {
				floats.AddScaled(dst, f.residualScore(&f.latest, person, j, k),
					effects[f.coefficients()+covariance.Position(j, k)])
			}
		}
	}
}

// Flags returns the warnings about each estimate.
func (f *Fit) Flags() []response.Flags {
	// A coefficient is unbounded if it keeps this share of its prior variance, as when all of a group's answers are
	// right.
	const undetermined = 0.01
	var flags []response.Flags
	for j := range f.Regressed {
		own := slices.Repeat([]response.Flags{response.NotConverged.If(!f.estimate.Termination.Converged())},
			f.terms()+1)
		for a := 0; a < f.terms() && f.covariance.N > 0; a++ {
			i := j*f.terms() + a
			own[a] |= response.Unbounded.If(!(*f.covariance.At(i, i)*f.precision() < undetermined))
		}
		own[f.terms()] |= response.Boundary.If(f.atLeastSD(j))
		flags = append(flags, own...)
	}
	return flags
}
