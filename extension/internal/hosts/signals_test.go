//go:build unix

package hosts

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// endlessFit ends only when it is interrupted.
const endlessFit = "SELECT irt_fit('ecpe', 'method=mcmc', 'warmup=10000000')"

// pressCtrlC keeps on from a program's first line until it ends, and returns the rest that it prints.
func pressCtrlC(t *testing.T, c *exec.Cmd, every time.Duration) string {
	t.Helper()
	stdout, _ := c.StdoutPipe()
	c.Stderr = c.Stdout
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(stdout)
	first, _ := lines.ReadString('\n')
	if first != "ready\n" {
		t.Errorf("the first line is %q", first)
	}
	go func() {
		for time.Sleep(every); c.Process.Signal(os.Interrupt) == nil; {
			time.Sleep(every)
		}
	}()
	rest, _ := io.ReadAll(lines)
	_ = c.Wait()
	return string(rest)
}

func TestCtrlCStopsAFitInSQLite3(t *testing.T) {
	t.Parallel()
	// That shell quits at the third press.
	printed := pressCtrlC(t, command(t, sqlite3(t), examples, ".load "+library, ".shell echo ready", endlessFit),
		2*time.Second)
	if !strings.Contains(printed, "interrupted") {
		t.Errorf("got %q", printed)
	}
}

func TestRepeatedCtrlCLeavesRRunning(t *testing.T) {
	t.Parallel()
	printed := pressCtrlC(t, command(t, rscript(t), "testdata/pressed.R", library, examples), 200*time.Microsecond)
	if !strings.HasPrefix(printed, "100 of 100 fits agree\n") {
		t.Errorf("got %.2000s", printed)
	}
}

func TestGoThreadsNeverTakeTheHostsSignals(t *testing.T) {
	t.Parallel()
	expect(t, run(t, python(t), "testdata/signals.py", library, examples),
		"the host's own mask is unchanged", "the signals waited for the host")
}

// The handler is C, since Python's and R's own use too little stack to do harm every time.
func TestHandlersInstalledAfterLoading(t *testing.T) {
	t.Parallel()
	handlers := filepath.Join(t.TempDir(), "handlers.so")
	run(t, "cc", "-shared", "-fPIC", "-o", handlers, "testdata/handlers.c")
	expect(t, run(t, python(t), "testdata/handlers.py", library, examples, handlers),
		"every fit agrees", "the handlers ran")
}

func TestRProfilesFits(t *testing.T) {
	t.Parallel()
	expect(t, run(t, rscript(t), "testdata/profiled.R", library, examples), "30 of 30 fits agree", "R took samples")
}

func TestSIGTERMEndsAHostDuringAFit(t *testing.T) {
	t.Parallel()
	c := command(t, sqlite3(t), examples, ".load "+library, ".shell (sleep 0.3; kill $PPID) &", endlessFit)
	if err := c.Run(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("the host ended with %v", err)
	}
}

func TestPythonInterruptsAFit(t *testing.T) {
	t.Parallel()
	expect(t, run(t, python(t), "testdata/interrupt.py", library, examples, endlessFit), "interrupted", "5 items")
}
