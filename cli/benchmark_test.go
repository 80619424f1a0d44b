package cli

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const benchmarkRows = 1_000_000

// benchmarkFiles are a bare log of integers, and an export with text, decimals and dates.
var benchmarkFiles = []struct {
	name, header string
	row          func(i int, random *rand.Rand) string
}{
	{"integers", "person,item,score", func(i int, random *rand.Rand) string {
		return fmt.Sprintf("%d,%d,%d", i/40, i%40, random.IntN(2))
	}},
	{"mixed", "person,item,score,seconds,taken_at", func(i int, random *rand.Rand) string {
		return fmt.Sprintf("s%06d,q%d,%d.00,%.3f,2024-03-%02d 10:00:00", i/40, i%40, random.IntN(2),
			60*random.Float64(), 1+i%28)
	}},
}

func forEachBenchmarkFile(b *testing.B, run func(b *testing.B, path string)) {
	for _, file := range benchmarkFiles {
		b.Run(file.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			text := bytes.NewBufferString(file.header + "\n")
			for i := range benchmarkRows {
				text.WriteString(file.row(i, random) + "\n")
			}
			path := filepath.Join(b.TempDir(), "rows.csv")
			if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
				b.Fatal(err)
			}
			run(b, path)
		})
	}
}

// raceStockShell reports our time as a multiple of the sqlite3 shell's on the
// same arguments, which args gives anew for every run.
func raceStockShell(b *testing.B, args func() []string) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		b.Skip("no sqlite3 to compare with")
	}
	var stock time.Duration
	for b.Loop() {
		var stderr strings.Builder
		if Main(args(), nil, io.Discard, &stderr) != 0 {
			b.Fatal(stderr.String())
		}
		b.StopTimer()
		started := time.Now()
		if err := exec.Command("sqlite3", args()...).Run(); err != nil {
			b.Fatal(err)
		}
		stock += time.Since(started)
		b.StartTimer()
	}
	b.ReportMetric(b.Elapsed().Seconds()/stock.Seconds(), "×sqlite3")
}

func BenchmarkImport(b *testing.B) {
	forEachBenchmarkFile(b, func(b *testing.B, path string) {
		raceStockShell(b, func() []string {
			return []string{filepath.Join(b.TempDir(), "new.db"), ".import --csv '" + path + "' t"}
		})
	})
}

func BenchmarkPrintCSV(b *testing.B) {
	forEachBenchmarkFile(b, func(b *testing.B, path string) {
		if Main([]string{path + ".db", ".import '" + path + "' t"}, nil, io.Discard, os.Stderr) != 0 {
			b.FailNow()
		}
		raceStockShell(b, func() []string { return []string{"-csv", path + ".db", "SELECT * FROM t"} })
	})
}
