package words

import (
	"io/fs"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestEveryLanguageHasEveryPhraseWithTheSameArguments(t *testing.T) {
	argument := regexp.MustCompile(`%\[\d\]v`)
	arguments := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(argument.FindAllString(text, -1))))
	}
	for id, texts := range phrases() {
		if strings.HasSuffix(id, ".one") {
			continue // Chinese has no singular
		}
		for _, language := range Languages {
			text, listed := texts[language]
			if !listed || !slices.Equal(arguments(text), arguments(texts[English])) {
				t.Errorf("%s in %s is %q, and in English %q", id, language, text, texts[English])
			}
		}
	}
}

// A phrase on a path that no other test takes would otherwise fail only for a user.
func TestTheReportUsesExactlyThesePhrases(t *testing.T) {
	var sources strings.Builder
	folder := os.DirFS("..")
	for _, pattern := range []string{"*.go", "*/*.go", "templates/*"} {
		for _, name := range must(fs.Glob(folder, pattern)) {
			if !strings.HasSuffix(name, "_test.go") {
				sources.Write(must(fs.ReadFile(folder, name)))
			}
		}
	}
	// An id is written whole, or as a prefix that ends in a dot.
	var prefixes []string
	used := map[string]bool{}
	for _, found := range regexp.MustCompile(`"([a-z]+\.[a-z_0-9.]*)"`).FindAllStringSubmatch(sources.String(), -1) {
		switch id := found[1]; {
		case strings.HasSuffix(id, "."):
			prefixes = append(prefixes, id)
		case !Has(id) && !strings.HasSuffix(id, ".html") && !strings.HasSuffix(id, ".css"):
			t.Errorf("there is no phrase %s", id)
		default:
			used[id] = true
		}
	}
	for id := range phrases() {
		begins := func(prefix string) bool { return strings.HasPrefix(id, prefix) }
		if !used[strings.TrimSuffix(id, ".one")] && !slices.ContainsFunc(prefixes, begins) {
			t.Errorf("nothing says %s", id)
		}
	}
}

func TestWriting(t *testing.T) {
	for _, c := range [][2]string{
		{English.Say("count.items", 1), "1 item"},
		{English.Say("count.items", 17708), "17,708 items"},
		{Chinese.Say("count.items", 1), "1 道题"},
		{English.List([]string{"a%", "{1}", "c"}, 2), "a%, {1} and 1 more"},
		{Number(-0.004, 2), "0.00"},
		{Number(-1.5, 1), "−1.5"},
		{Signed(0.25, 2), "+0.25"},
		{Percent(math.NaN()), Dash},
		{Chance(0.9999), "99%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
	if got := Order([]string{"Q10", "q2", "Q1"}); !slices.Equal(got, []int{2, 1, 0}) {
		t.Errorf("Q10, q2 and Q1 have the places %v", got)
	}
}

func TestShortNamesStayDistinct(t *testing.T) {
	const longest = 24
	rapid.Check(t, func(t *rapid.T) {
		part := rapid.SampledFrom([]string{"", "a", "题", strings.Repeat("long name ", 5), "\xff"})
		name := rapid.Map(rapid.SliceOfN(part, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
		names := rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "names")
		seen := map[string]bool{}
		for _, short := range Distinct(names, longest) {
			if seen[short] || !utf8.ValidString(short) || utf8.RuneCountInString(short) > longest+len(" #99") {
				t.Fatalf("%q is repeated, invalid or too long", short)
			}
			seen[short] = true
		}
	})
}

func TestShortNamesShowWhereTheyDiffer(t *testing.T) {
	filler := strings.Repeat("x", 70)
	short := Distinct([]string{filler + "apples" + filler, filler + "pears" + filler}, 60)
	if !strings.Contains(short[0], "apples") || !strings.Contains(short[1], "pears") {
		t.Errorf("got %q", short)
	}
}
