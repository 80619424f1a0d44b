package report_test

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/psyql/psyql/testdata/sqltest"
)

const title = "<u>期末考试</u>"

//go:embed testdata/programme.sql
var programme string

// samples has the three pages in both languages, on data with long names, markup in them, and many skills.
var (
	samples     = map[string]string{}
	samplesOnce sync.Once
)

func makeSamples(t *testing.T) map[string]string {
	samplesOnce.Do(func() {
		db := sqltest.Open(t)
		sqltest.Exec(t, db, programme)
		rows, err := sqltest.Rows(db, "SELECT path, page FROM samples")
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			samples[row[0].(string)] = row[1].(string)
		}
	})
	if len(samples) == 0 {
		t.Fatal("there are no samples")
	}
	return maps.Clone(samples)
}

// A report runs no script, so another page holds each in a frame and measures it.
//
//go:embed testdata/measure.html
var measure string

// layout is what a browser makes of a page in one medium.
type layout struct {
	Path, Medium, Title string
	// Overflow is by how many pixels the page is wider than the medium.
	Overflow int
	// Hidden lists text that is out of sight, Injected counts elements that came from a name, and
	// Unsorted lists the columns that a click did not put in order.
	Hidden, Unsorted []string
	Injected         int
	// Contrast is the least ratio of any text to its background, and Dark says that the page is.
	Contrast      float64
	Dark          bool
	SortedColumns int
}

func TestLayout(t *testing.T) {
	for name, b := range browsers {
		t.Run(name, func(t *testing.T) {
			program(t, b.names...)
			pages := makeSamples(t)
			paths, err := json.Marshal(slices.Sorted(maps.Keys(pages)))
			if err != nil {
				t.Fatal(err)
			}
			const media = 4 // desktop, phone, dark and paper
			wanted := media * len(pages)
			pages["/start"] = strings.Replace(measure, "PATHS", string(paths), 1)
			var layouts []layout
			v := b.open(t, pages, "")
			select {
			case body := <-v.posted:
				if err := json.Unmarshal(body, &layouts); err != nil || len(layouts) != wanted {
					t.Fatalf("got %d layouts, want %d: %.300s", len(layouts), wanted, body)
				}
			case <-v.ctx.Done():
				t.Fatal("the browser gave no measurements")
			}
			for _, l := range layouts {
				checkLayout(t, l)
			}
		})
	}
}

func checkLayout(t *testing.T, l layout) {
	const readable = 4.5 // WCAG 2's level AA
	sortable := !strings.Contains(l.Path, "persons") && l.Medium != "dark"
	switch {
	case l.Title != title, l.Injected > 0:
	case l.Overflow > 0, len(l.Hidden) > 0:
	case len(l.Unsorted) > 0, sortable && l.SortedColumns == 0:
	case l.Contrast < readable, l.Dark != (l.Medium == "dark"):
	default:
		return
	}
	t.Errorf("%+v", l)
}

// Each person's page must be a sheet of its own, since sheets are handed out.
func TestEachPersonPrintsOnTheirOwnSheet(t *testing.T) {
	for name, b := range browsers {
		t.Run(name, func(t *testing.T) {
			program(t, b.names...)
			toText := program(t, "pdftotext")
			page := makeSamples(t)["/skills/persons/en"]
			if name == "firefox" {
				// It prints only when a script asks, which the page's own policy would stop.
				page = strings.Replace(page, "Content-Security-Policy", "none",
					1) + "<script>onload = () => print()</script>"
			}
			pdf := filepath.Join(t.TempDir(), "persons.pdf")
			v := b.open(t, map[string]string{"/start": page}, pdf)
			for {
				// The file cannot be read until it is whole.
				text, err := exec.CommandContext(v.ctx, toText, pdf, "-").Output()
				if err == nil {
					checkSheets(t, strings.Split(strings.TrimSuffix(string(text), "\f"), "\f"))
					return
				}
				if v.ctx.Err() != nil {
					t.Fatal("the browser printed nothing")
				}
				time.Sleep(time.Second / 2)
			}
		})
	}
}

func checkSheets(t *testing.T, sheets []string) {
	const persons = 3
	if len(sheets) != persons {
		t.Fatalf("got %d sheets for %d persons", len(sheets), persons)
	}
	for i, sheet := range sheets {
		own := strings.Contains(sheet, fmt.Sprint("pupil_", i+1))
		if !own || strings.Count(sheet, "pupil_") != 1 || !strings.Contains(sheet, "What to practise") {
			t.Errorf("sheet %d is not the whole page of its pupil alone: %s", i+1, sheet)
		}
	}
}
