package scoring

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// plainItem is an item by its textbook formula, which shares no code with the package.
type plainItem struct {
	Model *itemmodel.Model
	itemmodel.Reported
}

func (it plainItem) item() Item { return NewItem(it.Model.Curve(it.Reported)) }

func (it plainItem) categories() int { return max(2, len(it.Steps)+1, len(it.Slopes)) }

func logSigmoid(z float64) float64 { return min(z, 0) - math.Log1p(math.Exp(-math.Abs(z))) }

func (it plainItem) logP(score int, theta float64) float64 {
	switch {
	case !it.Model.Polytomous && score == 0:
		return math.Log1p(-it.C) + logSigmoid(-it.A*(theta-it.B))
	case !it.Model.Polytomous:
		return floats.LogSumExp([]float64{math.Log(it.C), math.Log1p(-it.C) + logSigmoid(it.A*(theta-it.B))})
	case it.Model == itemmodel.GRM:
		steps := slices.Concat([]float64{math.Inf(-1) * it.A}, it.Steps, []float64{math.Inf(1) * it.A})
		// σ(x) − σ(y) = σ(x)·σ(−y)·(1 − exp(y − x)).
		x := it.A * (theta - steps[score])
		y := it.A * (theta - steps[score+1])
		return logSigmoid(x) + logSigmoid(-y) + math.Log1p(-math.Exp(it.A*(steps[score]-steps[score+1])))
	}
	logits := make([]float64, it.categories())
	for k := range logits {
		if it.Model.Nominal {
			logits[k] = it.Slopes[k]*theta + it.Intercepts[k]
		} else if k > 0 {
			logits[k] = logits[k-1] + it.A*(theta-it.Steps[k-1])
		}
	}
	return logits[score] - floats.LogSumExp(logits)
}

// features returns places and slopes around which the item's curves can turn.
func (it plainItem) features() (places, slopes []float64) {
	add := func(place, slope float64) {
		places = append(places, place)
		slopes = append(slopes, math.Abs(slope))
	}
	for j := range it.Slopes {
		for k := range j {
			if gap := it.Slopes[j] - it.Slopes[k]; gap != 0 {
				add((it.Intercepts[k]-it.Intercepts[j])/gap, gap)
			}
		}
	}
	for j := range it.Steps {
		for k := range j + 1 {
			add(floats.Sum(it.Steps[k:j+1])/float64(j+1-k), it.A)
		}
	}
	if !it.Model.Polytomous {
		add(it.B, it.A)
	}
	return places, slopes
}

// plainAnswer is given some number of times.
type plainAnswer struct {
	plainItem
	Score, Times int
}

type pattern []plainAnswer

func (a plainAnswer) String() string {
	return fmt.Sprintf("\n%s %+v: score %d, %d times", a.Model.Name, a.Reported, a.Score, a.Times)
}

func (p pattern) logLikelihood(theta float64) (sum float64) {
	for _, a := range p {
		sum += float64(a.Times) * a.logP(a.Score, theta)
	}
	return sum
}

// information returns I = Σ P′²/P and J = Σ P′·P″/P, by differences.
func (p pattern) information(theta float64) (information, bias float64) {
	for _, a := range p {
		_, slopes := a.features()
		h := 1e-3 / slices.Max(append(slopes, 1e-3))
		for score := range a.categories() {
			below := a.logP(score, theta-h)
			at := a.logP(score, theta)
			above := a.logP(score, theta+h)
			u := (above - below) / (2 * h)
			bending := (above - 2*at + below) / (h * h)
			information += float64(a.Times) * math.Exp(at) * u * u
			bias += float64(a.Times) * math.Exp(at) * u * (u*u + bending)
		}
	}
	return information, bias
}

// points returns many abilities: evenly over a range, and closely around every feature of the items.
func (p pattern) points(span Span, logits float64) []float64 {
	points := span.Nodes(1500)
	for _, a := range p {
		places, slopes := a.features()
		for k, place := range places {
			points = append(points, Span{Low: place - logits/slopes[k], High: place + logits/slopes[k]}.Nodes(240)...)
		}
	}
	slices.Sort(points)
	return slices.Compact(points)
}

// refine halves the gaps between points until exp(f) is nearly flat across each, and none has much of its mass.
func refine(points []float64, f func(float64) float64) (finer, values []float64) {
	for _, x := range points {
		values = append(values, f(x))
	}
	for range 50 {
		top := floats.Max(values)
		mass := 0.0
		for i := 1; i < len(points); i++ {
			mass += math.Exp(min(values[i], values[i-1])-top) * (points[i] - points[i-1])
		}
		nextPoints := points[:1:1]
		nextValues := values[:1:1]
		for i := 1; i < len(points); i++ {
			share := math.Exp(max(values[i], values[i-1])-top) * (points[i] - points[i-1]) / mass
			if change := min(math.Abs(values[i]-values[i-1]), 1); share > 0.01 || share*change*change > 1e-7 {
				nextPoints = append(nextPoints, (points[i-1]+points[i])/2)
				nextValues = append(nextValues, f((points[i-1]+points[i])/2))
			}
			nextPoints = append(nextPoints, points[i])
			nextValues = append(nextValues, values[i])
		}
		if len(nextPoints) == len(points) {
			break
		}
		points = nextPoints
		values = nextValues
	}
	return points, values
}

// posterior returns the log-posterior at points that cover all of it.
func (p pattern) posterior(prior Prior) (points, logs []float64) {
	reach := math.Sqrt(2 * (40 - p.logLikelihood(prior.Mean)))
	points = append(p.points(Covering([]Prior{prior}, reach), 24), Covering([]Prior{prior}, 8).Nodes(400)...)
	slices.Sort(points)
	return refine(points, func(theta float64) float64 { return p.logLikelihood(theta) + prior.logNormal(theta) })
}

func trapezoidMoments(points, logs []float64) Estimate {
	weights := make([]float64, len(points))
	top := floats.Max(logs)
	for i := 1; i < len(points)-1; i++ {
		weights[i] = math.Exp(logs[i]-top) * (points[i+1] - points[i-1])
	}
	return weightedMoments(points, weights, floats.Sum(weights))
}

// wildness sets the ranges from which banks are drawn.
type wildness struct{ slopes, places []float64 }

var (
	wild = wildness{slopes: []float64{0.01, 0.2, 1, 1, 1, 3, 30, 1e4}, places: []float64{1, 3, 3, 3, 12, 200}}
	// The derivatives by differences that check Warm's estimate need probabilities that rounding leaves some digits of.
	rough = wildness{slopes: []float64{0.3, 1, 1, 2}, places: []float64{1, 3, 5}}
)

func (w wildness) item(t *rapid.T) plainItem {
	slope := func() float64 {
		sign := rapid.SampledFrom([]float64{1, 1, 1, -1}).Draw(t, "sign")
		return sign * rapid.SampledFrom(w.slopes).Draw(t, "size") * float64(rapid.IntRange(50, 150).Draw(t, "a")) / 100
	}
	spread := rapid.SampledFrom(w.places).Draw(t, "spread")
	place := func() float64 { return spread * float64(rapid.IntRange(-1000, 1000).Draw(t, "b")) / 1000 }
	models := append([]*itemmodel.Model{itemmodel.ThreePL, itemmodel.ThreePL}, itemmodel.All()...)
	it := plainItem{
		Model:    rapid.SampledFrom(models).Draw(t, "model"),
		Reported: itemmodel.Reported{A: slope(), B: place()},
	}
	if it.Model.Guessing {
		it.C = rapid.SampledFrom([]float64{0.001, 0.2, 0.25, 0.5}).Draw(t, "c")
	}
	if !it.Model.Polytomous {
		return it
	}
	for k := range rapid.IntRange(2, 4).Draw(t, "steps") {
		if it.Model.Nominal {
			it.Slopes = append(it.Slopes, slope()+float64(k)/1000)
			it.Intercepts = append(it.Intercepts, -it.Slopes[k]*place())
		} else {
			it.Steps = append(it.Steps, place()+float64(k)*spread/7000)
		}
	}
	if it.Model.OrderedIntercepts {
		slices.Sort(it.Steps)
		if it.A < 0 {
			slices.Reverse(it.Steps)
		}
	}
	return it
}

func (w wildness) pattern(t *rapid.T) (p pattern) {
	for range rapid.IntRange(1, 5).Draw(t, "items") {
		it := w.item(t)
		p = append(p, plainAnswer{
			plainItem: it,
			Score:     rapid.IntRange(0, it.categories()-1).Draw(t, "score"),
			Times:     rapid.SampledFrom([]int{1, 1, 2, 10, 40}).Draw(t, "times"),
		})
	}
	t.Log(p)
	return p
}

func drawPrior(t *rapid.T) Prior {
	return Prior{
		Mean: rapid.SampledFrom([]float64{0, 0, -2, 30}).Draw(t, "mean"),
		SD:   rapid.SampledFrom([]float64{1, 1, 1, 0.05, 3, 100, 1e6}).Draw(t, "sd"),
	}
}
