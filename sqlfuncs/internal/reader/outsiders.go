package reader

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// series is the items that are named in one pattern, such as Q1 to Q20, or in a few. An outsider is a column beside
// them with a name of its own. It may be an item, as essay is, so its marks decide.
type series struct {
	items []*profile
	// totals has the sum of the items' marks in each row.
	totals []float64
	// typical is the median correlation of an item with the sum of the others.
	typical float64
	top     float64
	// haveZeros says that most of the items have a lowest score somewhere.
	haveZeros bool
}

// findOutsiders returns the series among columns of marks, and the outsiders. It returns none where items
// commonly have names of their own.
func findOutsiders(profiles []*profile, stems map[string]int) (s series, outsiders []*profile) {
	const leastAlike, leastItems = 3, 5
	for _, p := range profiles {
		numbered := strings.ContainsFunc(p.name, unicode.IsDigit)
		switch {
		case p.words > 0 || p.given == 0:
		case numbered && stems[stem(p.name)] >= leastAlike:
			s.items = append(s.items, p)
		case !numbered && !itemName().MatchString(strings.ToLower(p.name)):
			outsiders = append(outsiders, p)
		}
	}
	if outsiders == nil || len(s.items) < max(leastItems, 2*len(outsiders)) {
		return s, nil
	}
	s.totals = make([]float64, len(s.items[0].marks))
	withZeros := 0
	for _, p := range s.items {
		floats.Add(s.totals, p.marks)
		s.top = max(s.top, p.most)
		withZeros += count(p.least == 0)
	}
	s.haveZeros = 2*withZeros > len(s.items)
	correlations := make([]float64, len(s.items))
	rest := make([]float64, len(s.totals))
	for i, p := range s.items {
		correlations[i] = correlation(p.marks, floats.SubTo(rest, s.totals, p.marks))
	}
	slices.Sort(correlations)
	s.typical = correlations[len(correlations)/2]
	return s, outsiders
}

// correlation is 0 where either side is constant.
func correlation(x, y []float64) float64 {
	if r := stat.Correlation(x, y, nil); !math.IsNaN(r) {
		return max(-1, min(1, r))
	}
	return 0
}

// paired returns a column's marks and the totals, in the rows where it is filled in, by rising total.
func (s series) paired(p *profile) (marks, totals []float64) {
	order := sortedIndices(len(s.totals), func(i, j int) int { return cmp.Compare(s.totals[i], s.totals[j]) })
	for _, row := range order {
		if !isNobody(p.values[row]) {
			marks = append(marks, p.marks[row])
			totals = append(totals, s.totals[row])
		}
	}
	return marks, totals
}

// byTotal groups a column's marks by the row's total, from the lowest total up.
func (s series) byTotal(p *profile) (groups [][]float64) {
	marks, totals := s.paired(p)
	for row, mark := range marks {
		if row == 0 || rounded(totals[row]-totals[row-1]) > 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], mark)
	}
	return groups
}

// isRank reports whether a column is beyond doubt a rank: of any two rows, the one with the higher total has the
// lower number. An item is so by chance less than once in 6! = 720 times, even if it has that many marks.
func (s series) isRank(p *profile) bool {
	const leastTotals = 6
	groups := s.byTotal(p)
	for i := 1; i < len(groups); i++ {
		if slices.Max(groups[i]) >= slices.Min(groups[i-1]) {
			return false
		}
	}
	return len(groups) >= leastTotals && p.given >= leastCountedRows
}

// isGrade reports whether the total decides a column, as it does a pass or a band.
func (s series) isGrade(p *profile) bool {
	// Only the weakest fail an easy item, so enough rows must differ from the commonest mark.
	const leastOthers = 5
	var steps []float64
	rows := map[float64]int{}
	commonest := 0
	for _, group := range s.byTotal(p) {
		if slices.Min(group) < slices.Max(group) {
			return false
		}
		steps = append(steps, group[0])
		rows[group[0]] += len(group)
		commonest = max(commonest, rows[group[0]])
	}
	rises := slices.IsSorted(steps)
	slices.Reverse(steps)
	return (rises || slices.IsSorted(steps)) && p.given-commonest >= leastOthers
}

// doubt returns why an outsider is likely no item, or the empty text.
func (s series) doubt(p *profile) string {
	const (
		// Where the items themselves hardly go together, a column that does not tells nothing.
		leastTypical = 0.15
		// Noise goes with the total this clearly about once in 40 times, in each direction.
		clearZ = 2
		// A fainter rise, which noise shows once in 6 times, may be a weak item's.
		faintZ = 1
		// A typical item falls this far short about once in 100 times.
		shortfallZ = 2.33
	)
	marks, totals := s.paired(p)
	if len(marks) < leastCountedRows {
		return ""
	}
	if s.isGrade(p) {
		return "follows from the total of the others, as a pass or a grade does"
	}
	r := correlation(marks, totals)
	// Fisher's transformation of a correlation has the standard error 1/√(n − 3).
	z := func(r float64) float64 { return math.Atanh(r) * math.Sqrt(float64(len(marks)-3)) }
	reverseWorded := z(r) <= -clearZ && p.most <= s.top
	if s.typical < leastTypical || z(r) >= clearZ || reverseWorded {
		return ""
	}
	// Columns about the person mostly stand before the items, and their codes often start elsewhere.
	standsApart := p.column < s.items[0].column || s.haveZeros != (p.least == 0) && p.distinct > 1
	fallsShort := z(s.typical)-z(r) > shortfallZ && p.distinct > 1
	// It takes two of the three signs.
	if count(standsApart)+count(fallsShort)+count(z(r) < faintZ) >= 2 {
		return "is not named like " + s.items[0].name + " and the others, and does not rise with their total"
	}
	return ""
}
