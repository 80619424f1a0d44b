package report_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// browser starts a headless browser that can reach nothing but the test's server, which is also its proxy.
type browser struct {
	names []string
	// arguments prepares a profile in a folder. Printing goes to the file pdf.
	arguments func(t *testing.T, folder string, server *url.URL, pdf string) []string
}

var browsers = map[string]browser{
	"chromium": {[]string{"chromium", "chromium-browser", "google-chrome"}, chromiumArguments},
	"firefox":  {[]string{"firefox-esr", "firefox"}, firefoxArguments},
}

func chromiumArguments(_ *testing.T, folder string, server *url.URL, pdf string) []string {
	arguments := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + folder, "--proxy-server=" + server.Host,
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + server.Hostname(),
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox") // Chromium has no sandbox for root
	}
	if pdf == "" {
		return append(arguments, "--dump-dom")
	}
	return append(arguments, "--no-pdf-header-footer", "--print-to-pdf="+pdf)
}

func firefoxArguments(t *testing.T, folder string, server *url.URL, pdf string) []string {
	const printer = "print.printer_Mozilla_Save_to_PDF."
	var preferences strings.Builder
	for name, value := range map[string]string{
		"network.proxy.type":                         "1",
		"network.proxy.http":                         fmt.Sprintf("%q", server.Hostname()),
		"network.proxy.http_port":                    server.Port(),
		"network.proxy.ssl":                          fmt.Sprintf("%q", server.Hostname()),
		"network.proxy.ssl_port":                     server.Port(),
		"network.proxy.failover_direct":              "false",
		"network.proxy.allow_bypass":                 "false",
		"network.dns.disabled":                       "true",
		"network.captive-portal-service.enabled":     "false",
		"network.connectivity-service.enabled":       "false",
		"datareporting.policy.dataSubmissionEnabled": "false",
		"browser.preonboarding.enabled":              "false",
		"browser.aboutwelcome.enabled":               "false",
		"print.always_print_silent":                  "true",
		"print_printer":                              `"Mozilla Save to PDF"`,
		printer + "print_to_file":                    "true",
		printer + "print_to_filename":                fmt.Sprintf("%q", pdf),
	} {
		fmt.Fprintf(&preferences, "user_pref(%q, %s);\n", name, value)
	}
	if err := os.WriteFile(filepath.Join(folder, "user.js"), []byte(preferences.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{"--headless", "--no-remote", "--profile", folder}
}

// program finds the first of some programs. Without any it skips the test, except in CI.
func program(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not on PATH", names[0])
	}
	t.Skipf("%s is not on PATH", names[0])
	return ""
}

// visit is a browser at work on a page.
type visit struct {
	ctx context.Context
	// posted gets what the page sends to /result.
	posted chan []byte
}

// open serves some pages by their paths, and opens /start. The browser is ended with the test.
func (b browser) open(t *testing.T, pages map[string]string, pdf string) visit {
	path := program(t, b.names...)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	v := visit{ctx: ctx, posted: make(chan []byte, 1)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, listed := pages[r.URL.Path]
		switch {
		case r.URL.Path == "/result":
			body, _ := io.ReadAll(r.Body)
			v.posted <- body
		case listed:
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, page)
		default:
			http.NotFound(w, r)
		}
	}))
	address, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	// The browser's helpers may write to the profile for a moment after it has ended, which t.TempDir would not
	// forgive.
	folder, err := os.MkdirTemp("", "psyql-browser")
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(ctx, path, append(b.arguments(t, folder, address, pdf), server.URL+"/start")...)
	command.Env = append(os.Environ(), "HOME="+folder)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		_ = command.Wait()
		server.Close()
		_ = os.RemoveAll(folder)
	})
	return v
}
