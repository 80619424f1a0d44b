package calibrate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/work"
)

const (
	// defaultWorth is the number of bank items that each part of the default prior counts for.
	defaultWorth = 4
	// unlikeTheBank is the share that each part of the default keeps however
	// large the bank, since new items need not be like those that made it in.
	unlikeTheBank = 0.1
)

// learnLevels fits floor and rise to the bank's items.
func (b *belief) learnLevels(examples []*cdm.Item) {
	if len(examples) == 0 {
		return
	}
	n := float64(defaultWorth + len(examples))
	var floor, rise, floors, products, rises float64
	add := func(l level) {
		share := l.weight / n
		floor, rise = floor+share*l.floor, rise+share*l.rise
		floors += share * (l.floor*l.floor + l.floorVariance)
		products += share * (l.floor*l.rise + l.covariance)
		rises += share * (l.rise*l.rise + l.riseVariance)
	}
	general := broad
	general.weight = defaultWorth
	add(general)
	for _, it := range examples {
		none, all := angle(it.Chance(0)), angle(it.Chance(1<<len(it.Attributes)-1))
		add(level{weight: 1, floor: none, rise: all - none})
	}
	general.weight = unlikeTheBank
	b.levels = []level{{1 - unlikeTheBank, floor, rise, floors - floor*floor, products - floor*rise, rises - rise*rise}, general}
}

// learnShares fits the families' shares to the bank's items, by EM. No item is explained by its own shape.
func (b *belief) learnShares(job *work.Job, examples []*cdm.Item) error {
	const steps = 30
	fits := make([][families]float64, len(examples))
	rooms := work.NewPerWorker(job, func() *[]float64 { return new([]float64) })
	err := job.Each(len(examples), func(worker, i int) {
		if size := len(examples[i].Attributes); teachesShape(size) {
			_, fits[i] = b.average(likelihoodOf(examples[i]), size, examples[i], rooms.Get(worker))
		}
	})
	initial := b.shares
	for step := 0; step < steps && err == nil; step, err = step+1, job.Err() {
		var counts, joint [families]float64
		floats.ScaleTo(counts[:], defaultWorth, initial[:])
		for i := range fits {
			if total := floats.Sum(floats.MulTo(joint[:], fits[i][:], b.shares[:])); total > 0 {
				floats.AddScaled(counts[:], 1/total, joint[:])
			}
		}
		floats.ScaleTo(b.shares[:], 1/floats.Sum(counts[:]), counts[:])
	}
	floats.Scale(1-unlikeTheBank, b.shares[:])
	floats.AddScaled(b.shares[:], unlikeTheBank, initial[:])
	return err
}

// likelihoodOf returns what a bank item's estimates say about its true angles.
// A pattern's takers count half, since nobody's pattern is known for sure.
func likelihoodOf(it *cdm.Item) *quadratic {
	const mostInformation = 4000
	f := &quadratic{b: make([]float64, len(it.Patterns)), h: engine.NewSymmetric(len(it.Patterns))}
	for i, pattern := range it.Patterns {
		p, information := float64(pattern.P), float64(mostInformation)
		if pattern.N.Known() && !it.Kind.Gated() {
			information = math.Min(information, 2*math.Max(0, float64(pattern.N)))
		}
		f.b[i], f.row(i)[i] = information*angle(p), information
	}
	return f
}
