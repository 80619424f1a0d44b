package words

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Shorten cuts the middle out of a text of more than so many characters, and makes it valid UTF-8.
func Shorten(text string, longest int) string {
	runes := []rune(text)
	if len(runes) <= longest {
		return string(runes)
	}
	end := (longest - 1) / 3
	return string(runes[:longest-1-end]) + "…" + string(runes[len(runes)-end:])
}

// Distinct shortens different names so that they stay different. Where [Shorten]
// would make two alike, each shows the place at which it parts from the nearest
// other. If even those places read alike, a number is added.
func Distinct(names []string, longest int) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = Shorten(name, longest)
	}
	for _, alike := range clashes(names, short) {
		for at, i := range alike {
			shared := 0
			if at > 0 {
				shared = commonPrefix(names[i], names[alike[at-1]])
			}
			if at+1 < len(alike) {
				shared = max(shared, commonPrefix(names[i], names[alike[at+1]]))
			}
			short[i] = excerpt(names[i], shared, longest)
		}
	}
	for _, alike := range clashes(names, short) {
		for at, i := range alike {
			short[i] += " #" + strconv.Itoa(at+1)
		}
	}
	return short
}

// clashes returns the sets of indices that share a short name, each in the order of the full names.
func clashes(names, short []string) (sets [][]int) {
	sharing := map[string][]int{}
	for i, name := range short {
		sharing[name] = append(sharing[name], i)
	}
	for _, set := range sharing {
		if len(set) > 1 {
			slices.SortFunc(set, func(a, b int) int { return strings.Compare(names[a], names[b]) })
			sets = append(sets, set)
		}
	}
	return sets
}

// commonPrefix counts the characters with which two texts both begin.
func commonPrefix(a, b string) (n int) {
	first := []rune(a)
	second := []rune(b)
	for n < min(len(first), len(second)) && first[n] == second[n] {
		n++
	}
	return n
}

// excerpt keeps the start of a text and the characters around a position.
func excerpt(text string, position, longest int) string {
	runes := []rune(text)
	if len(runes) <= longest {
		return string(runes)
	}
	start := longest / 3
	from := max(start, position-start/2)
	to := min(len(runes), from+longest-start-2)
	kept := string(runes[:start]) + "…" + string(runes[from:to])
	if to < len(runes) {
		kept += "…"
	}
	return kept
}

// Order returns each name's place when they are sorted as a reader would sort them: Q2 before Q10, a beside A.
func Order(names []string) []int {
	const mostDigits = 20 // of a 64-bit integer
	digits := regexp.MustCompile(`[0-9]+`)
	keys := make([]string, len(names))
	sorted := make([]int, len(names))
	for i, name := range names {
		sorted[i] = i
		keys[i] = digits.ReplaceAllStringFunc(strings.ToLower(name), func(number string) string {
			return strings.Repeat("0", max(0, mostDigits-len(number))) + number
		})
	}
	slices.SortFunc(sorted, func(a, b int) int {
		return cmp.Or(strings.Compare(keys[a], keys[b]), strings.Compare(names[a], names[b]))
	})
	places := make([]int, len(names))
	for place, i := range sorted {
		places[i] = place
	}
	return places
}
