package importer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// chooseSplitting settles, from the start of the file, how lines are cut into cells.
func (t *textFile) chooseSplitting() error {
	text, _, err := t.decode()
	if err != nil {
		return err
	}
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	t.sample = sampleLines(sample)
	if t.options.Widths != nil {
		columns, err := newFixedColumns(t.options.Widths, t.sample)
		if err == nil {
			t.splitLine = columns.split
		}
		return err
	}
	if t.options.Separator == 0 {
		t.options.Separator = findSeparator(sample, t.sample)
	}
	// pandas writes an empty cell as nothing between two spaces. Only then is each space a separator.
	if t.options.Separator == ' ' && (spacedRows(t.sample) != nil || !isEven(countCells(sample, ' '))) {
		t.splitLine = splitAtSpaces
	}
	return nil
}

// sampleLines returns the first whole lines that are not blank.
func sampleLines(sample []byte) []string {
	var lines []string
	for line := range bytes.Lines(sample) {
		cutOff := len(sample) == sampleBytes && !bytes.HasSuffix(line, []byte("\n"))
		if cutOff || len(lines) == sampleRecords {
			break
		}
		if text := strings.TrimRight(string(line), lineEnds); strings.TrimSpace(text) != "" {
			lines = append(lines, text)
		}
	}
	return lines
}

// findSeparator takes the one that cuts the most lines into the same number of cells. Commas come late, since they
// also occur in names and numbers, and spaces last.
func findSeparator(sample []byte, lines []string) rune {
	best := ','
	mostLines := 0
	for _, separator := range "\t;,|" {
		width, agreeing := commonest(countCells(sample, separator))
		if width > 1 && agreeing > mostLines {
			best = separator
			mostLines = agreeing
		}
	}
	if mostLines == 0 && looksSpaced(lines) {
		return ' '
	}
	return best
}

// countCells returns the number of cells in each of the first records, and 1 for a record that does not parse.
func countCells(sample []byte, separator rune) []int {
	reader := newCSV(bufio.NewReaderSize(bytes.NewReader(sample), sampleBytes), separator)
	var counts []int
	for range sampleRecords {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return counts
		case err == nil && len(cells) > 1:
			counts = append(counts, len(cells))
		case err != nil || trim(cells):
			counts = append(counts, 1)
		}
	}
	return counts
}

func isEven(counts []int) bool {
	width, agreeing := commonest(counts)
	return width > 1 && agreeing == len(counts)
}
