package irt

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// fitReporter turns a fit into a model on the scale that users see.
type fitReporter struct {
	itemReporter
	fit *fitting.Fit
	// doubtful is that of [fitting.Covariance].
	doubtful func(row int) bool
	// shared holds the flags that go on every row.
	shared response.Flags
	// linkVariance is what the anchors' own errors add to the variance of every location.
	linkVariance float64
}

func reportFit(
	job *work.Job, plan *fitPlan, fit *fitting.Fit, estimate engine.Estimate, covariance fitting.Covariance,
) (*Model, error) {
	loglik, err := fit.LogLikelihood(estimate.X)
	if err != nil {
		return nil, err
	}
	r := fitReporter{fit: fit, doubtful: covariance.Doubtful, itemReporter: itemReporter{
		fitPlan: plan, table: fit.Table, x: estimate.X, covariance: covariance.At, cohort: fit.Cohort,
		origin: plan.origin, unit: plan.unit,
	}}
	if plan.MCMC == nil {
		r.centre = fit.Estimate.X
	}
	if plan.Anchor == nil {
		// Only a histogram is not standard already.
		mean, sd := fit.Population.Standard(estimate.X)
		r.origin = -mean / sd
		r.unit = 1 / sd
	}
	r.shared = response.NotConverged.If(!estimate.Termination.Converged())
	r.linkVariance = r.anchorsVariance(func(int) bool { return true })
	var design designFlags
	err = job.Together(func() error {
		r.shared |= response.NoSignal.If(fit.NoSignal(loglik))
		return nil
	}, func() error {
		design = r.design()
		return nil
	})
	if err != nil {
		return nil, err
	}

	bank := Bank{Population: r.population(design)}
	bank.Items, err = r.items(job, design)
	if err != nil {
		return nil, err
	}
	bank.Raters, err = r.raters()
	if err != nil {
		return nil, err
	}
	plan.keepAnchor(&bank)
	m, err := FromBank(bank)
	if err != nil {
		return nil, err
	}
	if len(plan.ItemModels) == 0 {
		m.Model = plan.Models.String()
	}
	m.NParameters = fit.FreeParameters()
	m.SetEstimate(plan.data, loglik, estimate)
	return m, nil
}

// keepAnchor adds the anchor's items and raters that the responses lack, and keeps its norm if it states one.
func (p *fitPlan) keepAnchor(bank *Bank) {
	if p.Anchor == nil {
		return
	}
	items := bank.itemIndex()
	for i := range p.Anchor.Items {
		if anchor := &p.Anchor.Items[i]; items.Find(anchor.ID) < 0 {
			bank.Items = append(bank.Items, p.carried(anchor))
		}
	}
	raters := bank.raterIndex()
	for _, rater := range p.Anchor.Raters {
		if raters.Find(rater.ID) < 0 {
			bank.Raters = append(bank.Raters, rater)
		}
	}
	if !p.Anchor.Population.Assumed && !p.Anchor.Norm.unstated() {
		bank.Norm = p.Anchor.Norm
	}
}

// itemsPerTask is enough items to repay handing them to a worker.
const itemsPerTask = 512

func (r *fitReporter) items(job *work.Job, design designFlags) ([]Item, error) {
	items := work.MakeDense[Item](len(r.specs))
	r.counts = make([]int, len(items))
	_, referenceSD := r.fit.Population.Rows(r.reference)
	shared := r.shared | r.boundary(referenceSD)
	return items, job.Ranges(len(items), itemsPerTask, func(_, from, to int) {
		own := r.itemReporter // for its own room
		for item := from; item < to; item++ {
			it := &items[item]
			*it = own.item(item)
			if r.anchors[item] != nil {
				it.Flags |= r.shared
				it.setDisplacement(r.fit.Displacements[item], r.unit)
				continue
			}
			it.Flags |= shared | design.items[item]
			if it.SEB.Known() {
				it.Flags |= r.approximate(it.SEB, r.table.Items[item].Index...)
			}
		}
	})
}

// setDisplacement replaces the last verdict on an anchor, if enough persons answered it for a new one.
func (it *Item) setDisplacement(d fitting.Displacement, unit float64) {
	if !math.IsNaN(d.Shift) {
		it.Displacement = model.Number(unit * d.Shift)
		it.Flags = it.Flags&^response.Drift | response.Drift.If(d.Drifted)
	}
}

// anchorsVariance returns the variance of the mean difficulty of the anchors that set a scale, each weighted by
// its information, from their stated errors.
func (r *itemReporter) anchorsVariance(onScale func(item int) bool) float64 {
	var total, variance float64
	for item, anchor := range r.anchors {
		if anchor != nil && r.table.OwnFree(item) == 0 && r.data.Tallies[item].N > 0 && onScale(item) {
			it := &r.table.Items[item]
			weight := it.InterceptInformation() * it.Slope(r.x) * it.Slope(r.x)
			se := float64(zeroIfUnknown(anchor.SEB))
			total += weight
			variance += weight * weight * se * se
		}
	}
	if total == 0 {
		return 0
	}
	return variance / (total * total)
}

// approximate flags the standard error of a location if it leaves out much of the uncertainty.
func (r *fitReporter) approximate(se model.Number, rows ...int32) response.Flags {
	doubtful := r.doubtful != nil && slices.ContainsFunc(rows, func(row int32) bool { return r.doubtful(int(row)) })
	return response.Approximate.If(doubtful || noticeablyAdds(r.linkVariance, se))
}

// noticeablyAdds reports whether a further variance would raise a standard error by a tenth.
func noticeablyAdds(variance float64, se model.Number) bool {
	const share = 1.1*1.1 - 1
	return variance > share*float64(se*se)
}

// boundary flags a group's SD that is at its bound.
func (r *fitReporter) boundary(sdRow int) response.Flags {
	return response.Boundary.If(r.x[sdRow] <= 1.01*fitting.LeastSD || r.x[sdRow] >= 0.99*fitting.MostSD)
}

// standardError returns that of a row in the units of θ, or nil if there is none.
func (r *fitReporter) standardError(row int) *model.Number {
	if r.covariance == nil || r.covariance(row, row) == 0 {
		return nil
	}
	return new(model.Number(r.unit * math.Sqrt(r.covariance(row, row))))
}

func (r *fitReporter) distribution(group int) Distribution {
	mean, sd := r.fit.Population.Moments(r.x, group)
	d := Distribution{Mean: model.Number(r.origin + r.unit*mean), SD: model.Number(r.unit * sd)}
	nodes, weights := r.fit.Population.Histogram(r.x, group)
	for _, node := range nodes {
		d.Nodes = append(d.Nodes, r.origin+r.unit*node)
	}
	d.Weights = weights
	if group == r.reference && r.Anchor == nil { // exactly, not to rounding
		d.Mean = 0
		if !r.fit.Population.FixedUnit {
			d.SD = 1
		}
	}
	return d
}

func (r *fitReporter) population(design designFlags) Population {
	fitted := r.fit.Population
	p := Population{Distribution: r.distribution(r.reference)}
	for g, id := range r.data.Groups {
		meanRow, sdRow := fitted.Rows(g)
		group := Group{
			ID: id, N: int(math.Round(fitted.Sizes[g])), Reference: g == r.reference, Distribution: r.distribution(g),
			SEMean: r.standardError(meanRow), SESD: r.standardError(sdRow),
		}
		group.Flags = r.shared | design.groups[g] | r.boundary(sdRow) | response.Prior.If(fitted.Regularised[g]) |
			response.FewResponses.If(fitted.Sizes[g] < response.FewResponsesBelow)
		if group.Flags.Has(response.NotConnected) {
			group.SEMean = nil
			group.SESD = nil
		}
		if se := group.SEMean; se != nil {
			group.Flags |= r.approximate(*se, int32(meanRow)) | response.NotIdentified.If(!se.Known())
		}
		p.Groups = append(p.Groups, group)
	}
	return p
}
