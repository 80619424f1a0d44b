package goodness

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// M2 is the test of Maydeu-Olivares and Joe (2005) on the margins of single items and pairs:
//
//	M2 = eᵀ·[Ξ⁻¹ − Ξ⁻¹Δ·(ΔᵀΞ⁻¹Δ)⁻¹·ΔᵀΞ⁻¹]·e,
//
// where e is the margins' residuals, Ξ their covariance and Δ their derivatives by the
// parameters. That is the squared length of the whitened residuals outside the span of
// the whitened derivatives. Each margin rests on the persons who answered its items.
// An undefined figure is NaN.
type M2 struct {
	Chi2, P, RMSEA float64
	DF             int
	Flags          response.Flags
}

const (
	// mostMargins is those of 76 items scored 0/1. The work grows with their cube, and takes seconds here.
	mostMargins = 3000
	// mostMarginsAndPoints bounds the work of the covariance, margins² × points, likewise.
	mostMarginsAndPoints = 1e11
)

// NewM2 tests the model. Estimated says that its parameters came from these responses.
func NewM2(job *work.Job, matched *model.Matched, estimated bool) (M2, error) {
	none := M2{Chi2: math.NaN(), P: math.NaN(), RMSEA: math.NaN()}
	if err := check(matched); err != nil {
		return none, err
	}
	if matched.Data.Repeats {
		none.Flags = response.Incomplete
		return none, nil
	}
	blocks, err := populations(job, matched)
	if err != nil {
		return none, err
	}
	var whole m2Sum
	for _, block := range blocks {
		reason, err := block.addM2(job, estimated, &whole)
		if reason != 0 || err != nil {
			none.Flags = reason
			return none, err
		}
	}
	switch {
	case whole.margins == 0:
		none.Flags = whyNoPairs(matched)
	case whole.freedom < 1:
		none.Flags = response.FewItems
	default:
		return whole.conclude(), nil
	}
	return none, nil
}

// m2Sum adds up the tests of independent blocks.
type m2Sum struct {
	pearson
	// margins is their number, and heads that of the persons behind each, added up.
	margins, heads float64
}

// conclude gives RMSEA = √((M2 − df)/(df·(n − 1))), where n is the mean number of persons behind a margin.
func (s m2Sum) conclude() M2 {
	df := float64(s.freedom)
	return M2{
		Chi2:  s.chi2,
		DF:    s.freedom,
		P:     distuv.ChiSquared{K: df}.Survival(s.chi2),
		RMSEA: math.Sqrt(max(0, s.chi2-df) / (df * (s.heads/s.margins - 1))),
	}
}

// addM2 adds one block, whose groups each have their own margins, or says why it cannot.
func (p population) addM2(job *work.Job, estimated bool, sum *m2Sum) (reason response.Flags, _ error) {
	space, differentiable := p.space.(model.Differentiable)
	if estimated && !differentiable {
		return response.TooLarge, nil
	}
	if len(p.Items) > mostMargins {
		return response.TooLarge, nil
	}
	forms, err := form.All(job, p.Data)
	if err != nil {
		return 0, err
	}
	formsOf := make([][]form.Form, p.GroupCount())
	for _, takers := range forms {
		for _, members := range takers.ByGroup(p.Data) {
			group := p.GroupOf(int(members[0]))
			formsOf[group] = append(formsOf[group], members)
		}
	}
	system := whitened{derivatives: map[string][]float64{}}
	persons := p.Respondents()
	for group, forms := range formsOf {
		d := newDesign(p.Data, forms)
		statistics, ok := p.statistics(job, d, persons, mostMargins)
		size := float64(len(statistics))
		if !ok || size*size*float64(p.space.Points()) > mostMarginsAndPoints {
			return response.TooLarge, job.Err()
		}
		if len(statistics) == 0 {
			continue
		}
		const what = "M2 (leave out the columns m2, df, p_value and rmsea to do without)"
		if err := job.Afford(8*size*(3*size+float64(p.space.Points())), what); err != nil {
			return 0, err
		}
		m := p.newMargins(d, statistics, group)
		rows := map[string][]float64{}
		if estimated && !m.differentiate(space, group, rows) {
			return response.FewItems, nil
		}
		positive, err := system.add(job, m, m.residuals(slices.Concat(forms...)), rows)
		if !positive || err != nil {
			return response.Boundary, err
		}
		for _, s := range statistics {
			sum.margins++
			sum.heads += sumOver(d.heads, s.takers, s.takers)
		}
	}
	sum.add(system.project(job))
	return 0, job.Err()
}

// differentiate sets a row of Δᵀ under the name of each parameter. It reports
// whether there are fewer parameters than margins.
func (m *margins) differentiate(space model.Differentiable, group int, rows map[string][]float64) bool {
	row := func(name string) []float64 {
		if rows[name] == nil {
			rows[name] = make([]float64, len(m.statistics))
		}
		return rows[name]
	}
	// Redundant parameters are few, so with twice as many as margins none of those is left over.
	room := func() bool { return len(rows) < 2*len(m.statistics) }
	for _, item := range slices.Sorted(maps.Keys(m.items)) {
		k := 0
		space.ItemDerivatives(m.bank[item], func(shared string, derivative engine.Table) {
			k++
			if shared == "" {
				shared = fmt.Sprint("item ", item, " parameter ", k)
			}
			if room() {
				m.alongItem(item, derivative, row(shared))
			}
		})
	}
	space.PopulationDerivatives(group, func(derivative []float64) {
		if room() {
			m.alongPopulation(derivative, row(fmt.Sprint("group ", group, " parameter ", len(rows))))
		}
	})
	return room()
}

// whitened is the residuals and the derivatives of all groups, end to end, after
// each group's have been multiplied by the inverse Cholesky factor of their covariance.
type whitened struct {
	residuals []float64
	// derivatives stop short where the later groups do not have the parameter.
	derivatives map[string][]float64
}

// add whitens one group's margins. It reports whether their covariance is positive definite.
func (w *whitened) add(job *work.Job, m *margins, residuals []float64, derivatives map[string][]float64) (bool, error) {
	covariance, err := m.covariance(job)
	if err != nil {
		return false, err
	}
	factor, positive := lapack64.Potrf(covariance.RawSymmetric())
	if !positive {
		return false, nil
	}
	whiten := func(v []float64) { blas64.Trsv(blas.Trans, factor, blas64.Vector{N: len(v), Inc: 1, Data: v}) }
	names := sortedNames(derivatives)
	if err := job.Each(len(names), func(_, i int) { whiten(derivatives[names[i]]) }); err != nil {
		return false, err
	}
	for name, derivative := range derivatives {
		earlier := w.derivatives[name]
		w.derivatives[name] = slices.Concat(earlier, make([]float64, len(w.residuals)-len(earlier)), derivative)
	}
	whiten(residuals)
	w.residuals = append(w.residuals, residuals...)
	return true, nil
}

// project takes the derivatives' span out of the residuals by modified
// Gram–Schmidt. Each direction that is new costs a degree of freedom.
func (w *whitened) project(job *work.Job) pearson {
	// A derivative of which less than this share is new is redundant, but for rounding and the grid.
	const redundant = 1e-5
	var basis [][]float64
	for _, name := range sortedNames(w.derivatives) {
		if job.Err() != nil {
			break
		}
		v := append(w.derivatives[name], make([]float64, len(w.residuals)-len(w.derivatives[name]))...)
		length := floats.Norm(v, 2)
		// A second sweep removes what rounding left of the first.
		for range 2 {
			for _, earlier := range basis {
				floats.AddScaled(v, -floats.Dot(v, earlier), earlier)
			}
		}
		if rest := floats.Norm(v, 2); rest > redundant*length {
			floats.Scale(1/rest, v)
			floats.AddScaled(w.residuals, -floats.Dot(w.residuals, v), v)
			basis = append(basis, v)
		}
	}
	return pearson{chi2: floats.Dot(w.residuals, w.residuals), freedom: len(w.residuals) - len(basis)}
}

func sortedNames(rows map[string][]float64) []string { return slices.Sorted(maps.Keys(rows)) }
