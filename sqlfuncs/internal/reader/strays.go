package reader

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// checkColumns fails if some of the columns that are read as items are plainly something else.
func (w *wideGatherer) checkColumns(profiles []*profile) error {
	reasons := map[*profile]string{}
	stems := map[string]int{}
	for _, p := range profiles {
		stems[stem(p.name)]++
	}
	// A model leaves out the items that it lacks, so only words among its scores do harm.
	harmless := w.request.Purpose == ToScore
	var rest []*profile
	for _, p := range profiles {
		switch {
		case w.isKnownItem(p.name) || p.vouched:
			rest = append(rest, p)
		case w.marker.keyInOrder():
			if length := w.marker.key.length(); length < len(profiles) && stems[stem(p.name)] != length &&
				(slices.Contains(slices.Collect(maps.Values(stems)),
					length) || describesPerson(p.name) || p.mostlyDiffers()) {
				reasons[p] = fmt.Sprintf("key= has only %d keys", length)
			}
		case w.marker.keyed():
			// A column that is named like those with a key is an item that lacks one.
			if p.given > 0 && !w.marker.keyedLike(p.name) && !w.marker.isNominal(host.Text(p.name)) {
				reasons[p] = "has no key"
			}
		case w.holdsText(p, stems[stem(p.name)] > 1):
			reasons[p] = "holds text such as " + p.values[slices.IndexFunc(p.marks, math.IsNaN)].String()
		case !harmless && describesPerson(p.name):
			reasons[p] = "describes the person or the attempt"
		default:
			rest = append(rest, p)
		}
	}
	if w.marker == nil && !harmless {
		for p, reason := range unlikeItems(rest, stems) {
			if !w.isKnownItem(p.name) && !p.vouched {
				reasons[p] = reason
			}
		}
		w.judgeOutsiders(slices.DeleteFunc(rest, func(p *profile) bool { return reasons[p] != "" }), reasons, stems)
		profiles = slices.DeleteFunc(profiles, func(p *profile) bool { return slices.Contains(w.ranks, p.name) })
	}
	return w.strayFault(profiles, reasons, stems)
}

// judgeOutsiders leaves out the ranks among the columns beside a series, and gives a reason to the doubtful ones.
func (w *wideGatherer) judgeOutsiders(profiles []*profile, reasons map[*profile]string, stems map[string]int) {
	series, outsiders := findOutsiders(profiles, stems)
	for _, p := range outsiders {
		switch {
		case p.vouched || w.isKnownItem(p.name):
		case series.isRank(p):
			w.ranks = append(w.ranks, p.name)
			w.sheet.items = slices.DeleteFunc(w.sheet.items, func(item itemColumn) bool { return item == p.itemColumn })
		default:
			reasons[p] = series.doubt(p)
		}
	}
}

// stem returns a name without its numbers, which is the same for Q1 and Q12.
func stem(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, source.Bare(name))
}

func describesPerson(name string) bool {
	lower := strings.ToLower(name)
	return backgroundNames.has(name) || strings.HasSuffix(lower, "_id") || strings.HasSuffix(lower, " id") ||
		strings.HasPrefix(lower, "duration") || standingName().MatchString(lower)
}

// holdsText reports whether a column holds names, dates or the like. Words in
// one of a series of columns, such as Q1 to Q9, are answers that need a key.
func (w *wideGatherer) holdsText(p *profile, inSeries bool) bool {
	if inSeries || 2*p.words <= p.given {
		return false
	}
	if w.marker.isNominal(host.Text(p.name)) {
		// Raw answers are words too, but persons share them.
		return p.mostlyDiffers() || describesPerson(p.name)
	}
	return true
}

// mostlyDiffers reports whether few persons share a value, as with names and times.
func (p *profile) mostlyDiffers() bool { return p.given >= leastCountedRows && 2*p.distinct > p.given }

// unlikeItems finds the columns of numbers that are totals, or are on another scale than any item.
func unlikeItems(profiles []*profile, stems map[string]int) map[*profile]string {
	found := map[*profile]string{}
	profiles = slices.DeleteFunc(slices.Clone(profiles), func(p *profile) bool { return p.words > 0 || p.given == 0 })
	if len(profiles) < 3 {
		return found
	}
	tops := make([]float64, len(profiles))
	for i, p := range profiles {
		tops[i] = p.most
	}
	slices.Sort(tops)
	typicalTop := max(1, tops[(len(tops)-1)/2])
	for _, p := range profiles {
		fractional := slices.ContainsFunc(p.marks, func(mark float64) bool { return mark != math.Trunc(mark) })
		switch {
		case namedLikeTotal(p.name) && (p.most > typicalTop || fractional && p.distinct > 3):
			found[p] = "is a total"
		case stems[stem(p.name)] == 1 && p.given >= leastUnnamedRows && p.least > otherScale*typicalTop:
			found[p] = "holds numbers such as " + response.NumberID(p.least).String() + ", far above the scores"
		}
	}
	all := slices.Clone(profiles)
	// A grand total may stand beyond the subtotals, which must be taken out first.
	for more := true; more; {
		profiles = slices.DeleteFunc(profiles, func(p *profile) bool { return found[p] != "" })
		totals := sumsOfNeighbours(profiles)
		for _, p := range totals {
			found[p] = "is the sum of other columns"
		}
		more = totals != nil
	}
	totals := totalsOf(all, found, stems)
	for _, p := range profiles {
		if stems[stem(p.name)] == 1 && slices.ContainsFunc(totals, p.rescales) {
			found[p] = "is a total on another scale"
		}
	}
	return found
}

// totalsOf returns the marks of the columns that were found to be no items, and the sum of each series of the others.
func totalsOf(profiles []*profile, found map[*profile]string, stems map[string]int) (totals [][]float64) {
	sums := map[string][]float64{}
	for _, p := range profiles {
		series := stem(p.name)
		switch {
		case found[p] != "":
			totals = append(totals, p.marks)
		case sums[series] != nil:
			for row, mark := range p.marks {
				sums[series][row] += mark
			}
		case stems[series] > 1:
			sums[series] = slices.Clone(p.marks)
		}
	}
	return slices.AppendSeq(totals, maps.Values(sums))
}

// rescales reports whether a column is a multiple of a total, as a percentage or a mean is.
func (p *profile) rescales(total []float64) bool {
	// With fewer values an item could be so by chance. The tolerance allows for rounding to whole percentages.
	const leastDistinct, tolerance = 4, 0.01
	top := slices.Max(total)
	if p.given < leastCountedRows || p.distinct < leastDistinct || top <= 0 {
		return false
	}
	for row, mark := range p.marks {
		if math.Abs(mark-p.most*total[row]/top) > tolerance*p.most {
			return false
		}
	}
	return true
}

// otherScale is how many times a typical item's top mark a column's least value
// must be for it to be no item. Years, ages and times are; an essay's marks seldom are.
const otherScale = 5

// sumsOfNeighbours returns the columns that equal, in every row, the sum of a run of other columns.
func sumsOfNeighbours(profiles []*profile) (totals []*profile) {
	// Each column becomes one number, by a hash that is linear in its marks. A
	// run's sum is then a difference of two running sums, which a map finds.
	hashes := make([]uint64, len(profiles))
	running := make([]uint64, len(profiles)+1)
	endOfRun := map[uint64]int{}
	for i, p := range profiles {
		for _, mark := range p.marks {
			const hundredths, oddMultiplier = 100, 0x9e3779b97f4a7c15
			hashes[i] = hashes[i]*oddMultiplier + uint64(int64(math.Round(hundredths*mark)))
		}
		running[i+1] = running[i] + hashes[i]
		endOfRun[running[i+1]] = i + 1
	}
	for i, p := range profiles {
		// In fewer rows, or with fewer values, an item could equal a sum by chance.
		if p.given < leastCountedRows || p.distinct < 3 {
			continue
		}
		for from := range profiles {
			to, isSum := endOfRun[running[from]+hashes[i]]
			if isSum && to-from >= 2 && (i < from || i >= to) && running[from+1]-running[from] != hashes[i] {
				totals = append(totals, p)
				break
			}
		}
	}
	return totals
}

// strayFault returns the error for the columns that have a reason not to be items.
func (w *wideGatherer) strayFault(profiles []*profile, reasons map[*profile]string, stems map[string]int) error {
	var strays, items []*profile
	for _, p := range profiles {
		if reasons[p] != "" {
			strays = append(strays, p)
		} else {
			items = append(items, p)
		}
	}
	// Where nothing is left, the fault lies in the scores or the key, which have their own errors.
	if strays == nil || !slices.ContainsFunc(items, func(p *profile) bool { return !source.Empty(p.values) }) {
		return nil
	}
	f := faultf("the column %s of %s is read as an item, but %s", strays[0].name, w.name, reasons[strays[0]])
	if person := w.likelyPerson(strays); person != nil {
		f = f.mend(person.name+" tells the persons apart", setting{personOption.Key, person.name})
		strays = slices.DeleteFunc(strays, func(p *profile) bool { return p == person })
	}
	// Where some columns are no items, an empty one with an odd name is none either.
	items = slices.DeleteFunc(items, func(p *profile) bool {
		idle := p.given == 0 && !p.vouched && stems[stem(p.name)] == 1 && len(p.values) < headRows &&
			source.Empty(p.values) && !w.isKnownItem(p.name)
		if idle {
			strays = append(strays, p)
		}
		return idle
	})
	var patterns []string
	for _, p := range strays {
		patterns = append(patterns, source.Pattern(p.name))
	}
	const mostListed = 3
	// An option that the call does not have yet can be pasted in as it is.
	preferSeries := !columnsOption.Given(w.call) && (len(patterns) > mostListed || ignoreOption.Given(w.call))
	switch series := w.seriesOf(items); {
	case len(patterns) > 0 && preferSeries && series != "":
		f = f.mend("only "+series+" are items", setting{columnsOption.Key, series})
	case len(patterns) == 1:
		f = f.mend(strays[0].name+" is not an item",
			extended(ignoreOption.Key, ignoreOption.Get(w.Values), patterns...))
	case len(patterns) > 1:
		f = f.mend("the ignored columns are not items",
			extended(ignoreOption.Key, ignoreOption.Get(w.Values), patterns...))
	}
	if w.marker.keyed() {
		return f.advise("an item needs a row in the table of key=")
	}
	return f.advise("a column that columns= names in full is always an item")
}

// likelyPerson returns the stray column that best identifies persons, if none does yet.
func (w *wideGatherer) likelyPerson(strays []*profile) *profile {
	if w.person != absent {
		return nil
	}
	var names source.Header
	for _, p := range strays {
		names = append(names, p.name)
	}
	for _, rank := range slices.Concat(accountNames, source.Names{{"name", "full_name", "student_name"}}) {
		for _, i := range names.Find(rank...) {
			// A name serves only if nobody shares it, since a shared one would pass for a second attempt.
			p := strays[i]
			if p.given == len(p.values) && (!strings.HasSuffix(rank[0], "name") || rank[0] == "username" ||
				p.distinct == p.given) {
				return p
			}
		}
	}
	return nil
}

// seriesOf returns a pattern such as Q* that matches the items and no other column, or the empty text.
func (w *wideGatherer) seriesOf(items []*profile) string {
	prefix := items[0].name
	for _, p := range items {
		for !strings.HasPrefix(p.name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	prefix = strings.TrimRightFunc(strings.ToValidUTF8(prefix, ""), unicode.IsDigit)
	pattern := source.Pattern(prefix) + "*"
	if prefix == "" || len(w.header.Glob(pattern)) != len(items) {
		return ""
	}
	return pattern
}
