//go:build unix

// Package hosts tests psyql inside other programs: its own shell, and the
// library in the sqlite3 shell, Python, R and Node.
package hosts

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/psyql/psyql/testdata/sqltest"
)

var (
	root    = filepath.Dir(sqltest.Testdata())
	shell   = filepath.Join(root, "build", "psyql")
	library = shell + cmp.Or(map[string]string{"darwin": ".dylib"}[runtime.GOOS], ".so")
	// examples is a database of the example data. Tests that write take a copy.
	examples string
)

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "psyql")
	if err == nil {
		defer func() { _ = os.RemoveAll(folder) }()
		examples = filepath.Join(folder, "examples.db")
		prepare := exec.Command("sh", "-ec", `make -s build; build/psyql "$0" < testdata/load.sql`, examples)
		prepare.Dir = root
		prepare.Stderr = os.Stderr
		err = prepare.Run()
	}
	if err != nil {
		panic(fmt.Errorf("building psyql and loading the example data: %w", err))
	}
	m.Run()
}

// find returns the first of the commands that succeeds. With none, the test is skipped, or in CI fails.
func find(t *testing.T, what string, commands ...[]string) string {
	t.Helper()
	for _, words := range commands {
		if command(t, words[0], words[1:]...).Run() == nil {
			return words[0]
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("this needs %s", what)
	}
	t.Skipf("this needs %s", what)
	return ""
}

func sqlite3(t *testing.T) string {
	t.Helper()
	return find(t, "a sqlite3 that can load extensions", []string{"sqlite3", ":memory:", ".help load"})
}

// python also tries the system's own, since one from pyenv often cannot load extensions.
func python(t *testing.T, modules ...string) string {
	t.Helper()
	probe := "import " + strings.Join(append(modules, "sqlite3"), ", ") + "; sqlite3.Connection.load_extension"
	return find(t, fmt.Sprint("a Python that can load extensions ", modules), []string{"python3", "-c", probe},
		[]string{"/usr/bin/python3", "-c", probe})
}

func rscript(t *testing.T) string {
	t.Helper()
	return find(t, "R with RSQLite", []string{"Rscript", "-e", "stopifnot(nzchar(system.file(package = 'RSQLite')))"})
}

// command is killed if it hangs.
func command(t *testing.T, program string, arguments ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	c := exec.CommandContext(ctx, program, arguments...)
	c.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(root, "build", "node_modules"), "PYTHONDONTWRITEBYTECODE=1")
	c.WaitDelay = time.Second
	for _, argument := range arguments {
		_, _ = os.Stat(argument) // tells Go's test cache that the result depends on this file
	}
	return c
}

// run returns all that a program prints. It must succeed.
func run(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	printed, err := command(t, program, arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %.300q: %v\n%.3000s", program, arguments, err, printed)
	}
	return string(printed)
}

func expect(t *testing.T, got string, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n") + "\n"; got != want {
		t.Errorf("got\n%.3000s\nwant\n%s", got, want)
	}
}

func copyOfExamples(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "exam.db")
	run(t, "cp", examples, path)
	return path
}
