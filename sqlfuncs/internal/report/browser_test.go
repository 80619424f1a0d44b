package report_test

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/psyql/psyql/testdata/sqltest"
)

// layout is what the browser makes of a report at one width.
type layout struct {
	Title, FirstItem                string
	Width, Overflow, Plots, Clipped int
	Injected                        int
}

// A report runs no script, so another page holds each in a frame and measures it.
const measure = `<pre id="out"></pre><script>onload = () => out.textContent = JSON.stringify([...document.querySelectorAll('iframe')].map(frame => {
	const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
	const sticksOut = text => {
		const inner = text.getBoundingClientRect(), outer = text.closest('svg').getBoundingClientRect();
		return inner.left < outer.left - 2 || inner.right > outer.right + 2;
	};
	return {
		Title: page.querySelector('h1').textContent, FirstItem: page.querySelector('article h3').textContent,
		Width: frame.clientWidth, Overflow: Math.max(0, page.documentElement.scrollWidth - page.documentElement.clientWidth),
		Plots: all('svg').filter(svg => svg.getBBox().width > 20).length, Clipped: all('svg text').filter(sticksOut).length,
		Injected: all('u, script, img').length,
	};
}))</script>`

func TestInBrowser(t *testing.T) {
	const title, prefix = "<u>期末考试</u>", "<u>第一题_with_a_long_name_that_has_no_spaces_"
	browser := findBrowser(t)
	db := sqltest.Open(t)
	sqltest.Load(t, db, "ecpe", "ecpe_q")
	sqltest.Exec(t, db, fmt.Sprintf(`UPDATE ecpe SET item = '%s' || item, score = iif(item = 'E9', 1 - score, score); UPDATE ecpe_q SET item = '%[1]s' || item`, prefix))
	frames := `<!DOCTYPE html><meta charset="utf-8">`
	for _, fit := range []string{"irt_fit('ecpe')", "gdina_fit('ecpe', 'ecpe_q')"} {
		page := sqltest.Value[string](t, db, "SELECT psyql_report('ecpe', "+fit+", ?)", "title="+title)
		for _, width := range []int{360, 1200} {
			frames += fmt.Sprintf(`<iframe width="%d" height="800" srcdoc="%s"></iframe>`, width, html.EscapeString(page))
		}
	}
	layouts := open(t, browser, frames+measure)
	if len(layouts) != 4 {
		t.Fatalf("got %d layouts, want 4", len(layouts))
	}
	for i, l := range layouts {
		if l.Title != title || l.FirstItem != prefix+"E9" || l.Overflow > 0 || l.Plots < 33 || l.Clipped > 0 || l.Injected > 0 {
			t.Errorf("frame %d: %+v", i, l)
		}
	}
}

func findBrowser(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("chromium is not on PATH")
	}
	t.Skip("chromium is not on PATH")
	return ""
}

func open(t *testing.T, browser, page string) (layouts []layout) {
	folder := t.TempDir()
	file := filepath.Join(folder, "frames.html")
	if err := os.WriteFile(file, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	arguments := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox") // Chromium has no sandbox for root
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(file)}
	dom, err := exec.CommandContext(ctx, browser, append(arguments, "--user-data-dir="+filepath.Join(folder, "profile"), address.String())...).Output()
	found := regexp.MustCompile(`<pre id="out">(.+?)</pre>`).FindSubmatch(dom)
	if err != nil || found == nil {
		t.Fatalf("the browser gave no measurements: %v", err)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &layouts); err != nil {
		t.Fatal(err)
	}
	return layouts
}
