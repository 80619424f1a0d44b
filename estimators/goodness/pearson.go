package goodness

import "github.com/psyql/psyql/estimators/internal/engine"

// pearson is Σ(observed − expected)²/expected and its degrees of freedom.
type pearson struct {
	chi2    float64
	freedom int
}

func (p *pearson) add(other pearson) {
	p.chi2 += other.chi2
	p.freedom += other.freedom
}

type cell struct{ observed, expected float64 }

func (c cell) plus(other cell) cell {
	return cell{observed: c.observed + other.observed, expected: c.expected + other.expected}
}

func (c cell) chi2() float64 {
	return (c.observed - c.expected) * (c.observed - c.expected) / c.expected
}

// band is the counts of an item's scores among persons with neighbouring totals.
type band []cell

// compare joins neighbouring scores until each cell expects at least so many
// persons (Kang & Chen 2008). The band has no freedom if that leaves one cell.
func (b band) compare(least float64) (p pearson) {
	var full, filling cell
	for _, c := range b {
		filling = filling.plus(c)
		if filling.expected < least {
			continue
		}
		if full.expected > 0 {
			p.add(pearson{chi2: full.chi2(), freedom: 1})
		}
		full = filling
		filling = cell{}
	}
	if p.freedom > 0 {
		p.chi2 += full.plus(filling).chi2()
	}
	return p
}

// addTotal adds the persons who have one total, from tables by score and total.
func (b band) addTotal(observed, joint engine.Table, total int) {
	var persons, chance float64
	for score := range b {
		persons += observed.Row(score)[total]
		chance += joint.Row(score)[total]
	}
	for score := 0; score < len(b) && chance > 0; score++ {
		expected := persons * joint.Row(score)[total] / chance
		b[score] = b[score].plus(cell{observed: observed.Row(score)[total], expected: expected})
	}
}

// compareByTotal joins neighbouring totals until each band can be compared. The
// lowest and highest totals settle every item's score, and so are left out. The
// totals near them, which rule out some of the item's scores, make one band at
// each end (Kang & Chen 2008).
func compareByTotal(observed, joint engine.Table, least float64) (p pearson) {
	topScore := joint.Len() - 1
	topTotal := joint.Points - 1
	full := make(band, joint.Len())
	filling := make(band, joint.Len())
	for total := 1; total < topTotal; total++ {
		filling.addTotal(observed, joint, total)
		withinEndBand := total < topScore || topTotal-topScore <= total && total < topTotal-1
		if !withinEndBand && filling.compare(least).freedom > 0 {
			p.add(full.compare(least))
			full, filling = filling, full
			clear(filling)
		}
	}
	for score := range full {
		full[score] = full[score].plus(filling[score])
	}
	p.add(full.compare(least))
	return p
}
