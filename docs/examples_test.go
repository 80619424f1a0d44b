package docs

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/psyql/psyql/cli"
)

var update = flag.Bool("update", false, "write the reference and the examples' output, in place of checking them")

// example matches a block of SQL, and the block of output that may follow it.
var example = regexp.MustCompile("(?ms)^```sql\n(.*?)^```\n(?:\n?```text\n(.*?)^```\n)?")

// shellWithData returns a way to run scripts on a new database of the example data, in a scratch folder.
func shellWithData(t *testing.T) func(script string) string {
	testdata, err := filepath.Abs("../testdata")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS("testdata", os.DirFS(testdata)); err != nil {
		t.Fatal(err)
	}
	run := func(script string) string {
		var output, messages strings.Builder
		if cli.Main([]string{"--box", "exam.db"}, strings.NewReader(script), &output, &messages) != 0 {
			t.Fatalf("%s\n%s", script, &messages)
		}
		return output.String()
	}
	run(".read testdata/load.sql")
	return run
}

// alike allows a figure to be one off in its last digit, as it may be on another processor.
func alike(got, want string) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '─' || r == '\n' })
	}
	return slices.EqualFunc(words(got), words(want), func(a, b string) bool {
		x, badX := strconv.ParseFloat(a, 64)
		y, badY := strconv.ParseFloat(b, 64)
		_, decimals, fraction := strings.Cut(b, ".")
		return a == b || badX == nil && badY == nil && fraction && math.Abs(x-y) < 1.5*math.Pow10(-len(decimals))
	})
}

func pages(t *testing.T) []string {
	here, err := os.Getwd()
	names, _ := filepath.Glob(filepath.Join(here, "*.md"))
	if err != nil || len(names) == 0 {
		t.Fatal("no pages: ", err)
	}
	return append(names, filepath.Join(here, "..", "README.md"))
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// TestExamples runs each page's SQL blocks in order, on one database.
func TestExamples(t *testing.T) {
	for _, page := range pages(t) {
		text := read(t, page)
		if !example.MatchString(text) || filepath.Base(page) == referencePage {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			run := shellWithData(t)
			fresh := example.ReplaceAllStringFunc(text, func(block string) string {
				parts := example.FindStringSubmatch(block)
				got := run(parts[1])
				if !strings.Contains(block, "```text") || alike(got, parts[2]) {
					return block
				}
				if !*update {
					t.Errorf("%s\ngives\n%s\nand the page has\n%s", parts[1], got, parts[2])
				}
				return "```sql\n" + parts[1] + "```\n\n```text\n" + got + "```\n"
			})
			if *update && fresh != text {
				write(t, page, fresh)
			}
		})
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, link := range regexp.MustCompile(`]\(([^:)#]+)(#[^)]*)?\)`).FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", filepath.Base(page), link[1])
			}
		}
	}
}
