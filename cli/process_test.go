//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/psyql/psyql/cli/internal/database"
)

// process is a shell that reads its script from a pipe that stays open.
type process struct {
	*exec.Cmd
	stderr strings.Builder
}

// startShell returns once the shell has printed its first line.
func startShell(t *testing.T, databaseName, script string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), os.Args[0], "-csv", databaseName)}
	p.Env = append(os.Environ(), shellProcess+"=1")
	p.Stderr = &p.stderr
	stdin, _ := p.StdinPipe()
	stdout, _ := p.StdoutPipe()
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(stdin, script); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err, p.Wait(), &p.stderr)
	}
	return p
}

func (p *process) interrupt(t *testing.T) {
	t.Helper()
	time.Sleep(50 * time.Millisecond) // lets it get into the next command
	if err := p.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = p.Wait()
	status := p.ProcessState.ExitCode()
	if status != exitInterrupted || !strings.HasSuffix(p.stderr.String(), "interrupted\n") {
		t.Errorf("status %d, message %q", status, &p.stderr)
	}
}

const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n;\n"

func TestCtrlCEndsWhateverWouldNeverEnd(t *testing.T) {
	inScratchFolder(t, nil)
	for name, command := range map[string]string{
		"query":          endless,
		"query to file":  ".once out.csv\n" + endless,
		"silent input":   "",
		"import of pipe": ".import /dev/stdin t\n",
	} {
		t.Run(name, func(t *testing.T) { startShell(t, database.Memory, ".print ready\n"+command).interrupt(t) })
	}
	expectFiles(t, map[string]string{})
}

func TestEndingSignalsLeaveNoTemporaryFiles(t *testing.T) {
	for _, ending := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(ending) {
			continue // the shell would inherit that
		}
		inScratchFolder(t, nil)
		t.Setenv("TMPDIR", ".")
		p := startShell(t, database.Memory, ".print ready\n.output out.csv\n.once out.xlsx\n.import /dev/stdin t\n")
		const staged, workbookFolder, spool = 2, 1, 1
		for files := []os.DirEntry{}; len(files) < staged+workbookFolder+spool; files, _ = os.ReadDir(".") {
			time.Sleep(time.Millisecond)
		}
		if err := p.Process.Signal(ending); err != nil {
			t.Fatal(err)
		}
		if err := p.Wait(); err == nil || err.Error() != "signal: "+ending.String() {
			t.Errorf("after %v the shell ended with %v", ending, err)
		}
		expectFiles(t, map[string]string{})
	}
}

func TestLockedDatabaseIsWaitedFor(t *testing.T) {
	inScratchFolder(t, map[string]string{"rows.csv": "a\n2\n"})
	holder, err := database.Open(t.Context(), "exam.db", false)
	if err != nil {
		t.Fatal(err)
	}
	for _, statement := range []string{"CREATE TABLE t(a)", "BEGIN IMMEDIATE"} {
		if err := holder.Write(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	const script = ".print ready\nINSERT INTO t VALUES (1);\n.quit\n"
	startShell(t, "exam.db", script).interrupt(t)

	// An import and psyql_init() read before they write.
	waiting := []*process{
		startShell(t, "exam.db", script),
		startShell(t, "exam.db", ".print ready\n.import rows.csv t\n.quit\n"),
		startShell(t, "exam.db", ".print ready\nSELECT psyql_init();\n.quit\n"),
	}
	time.Sleep(400 * time.Millisecond)
	if err := holder.Close(); err != nil {
		t.Fatal(err)
	}
	for _, p := range waiting {
		if err := p.Wait(); err != nil {
			t.Error(err, &p.stderr)
		}
	}
	trial{args: []string{"-csv", "exam.db", "SELECT count(*) FROM t"}, stdout: "2\n"}.check(t)
}

func TestKilledImportLeavesTheOldState(t *testing.T) {
	for journal, grows := range map[string]string{"DELETE": "exam.db", "WAL": "exam.db-wal"} {
		t.Run(journal, func(t *testing.T) {
			rows := strings.Repeat(strings.Repeat("x", 100)+"\n", 60_000)
			inScratchFolder(t, map[string]string{"rows.csv": "a\n" + rows + "stall\n"})
			// The trigger holds the import at its last row, so the kill cannot come late.
			output(t, "exam.db", "PRAGMA journal_mode = "+journal, "CREATE TABLE t AS SELECT 'old' a",
				"CREATE TRIGGER stall AFTER INSERT ON t WHEN new.a = 'stall' BEGIN "+endless+" END")
			p := startShell(t, "exam.db", ".print ready\n.import rows.csv t\n")
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
				if info, err := os.Stat(grows); err == nil && info.Size() > 1<<20 {
					break
				} else if time.Now().After(deadline) {
					t.Fatal("the import never wrote to disk")
				}
			}
			if err := p.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			_ = p.Wait()
			trial{
				args:   []string{"-csv", "exam.db", "PRAGMA integrity_check", "SELECT * FROM t"},
				stdout: "ok\nold\n",
			}.check(t)
		})
	}
}
