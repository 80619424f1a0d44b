package importer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// findSeparator takes the one that cuts the most lines into the same number of
// cells. Commas come late, since they also occur in names and numbers.
func (t *textFile) findSeparator() error {
	text, _, err := t.decode()
	if err != nil {
		return err
	}
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	t.options.Separator = ','
	best := 0
	for _, separator := range "\t;,|" {
		reader := newCSV(bufio.NewReaderSize(bytes.NewReader(sample), sampleBytes), separator)
		var widths []int
		for range sampleRecords {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			} else if err == nil && len(cells) > 1 {
				widths = append(widths, len(cells))
			} else if err != nil || trim(cells) {
				widths = append(widths, 1)
			}
		}
		if width, lines := commonest(widths); width > 1 && lines > best {
			t.options.Separator = separator
			best = lines
		}
	}
	return nil
}
