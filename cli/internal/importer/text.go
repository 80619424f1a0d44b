package importer

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const sampleBytes = 1 << 18

// textFile is a file of separated values.
type textFile struct {
	file     *os.File
	size     int64
	encoding encoding.Encoding
	options  Options
}

func openText(ctx context.Context, path string, options Options) (source, error) {
	text := &textFile{encoding: encoding.Nop, options: options}
	if options.Sheet != "" {
		return source{}, fmt.Errorf("--sheet is for .xlsx files, and %s is not one", path)
	}
	if options.Encoding != "" {
		var err error
		text.encoding, err = htmlindex.Get(options.Encoding)
		if err != nil {
			return source{},
				fmt.Errorf("unknown encoding %q: try windows-1252, gbk, big5, shift_jis, euc-kr or utf-16le",
					options.Encoding)
		}
	}
	file, release, err := openRereadable(ctx, path)
	if err != nil {
		return source{}, err
	}
	text.file = file
	text.size, err = file.Seek(0, io.SeekEnd)
	if err == nil && options.Separator == 0 {
		err = text.findSeparator()
	}
	if err != nil {
		release()
		return source{}, err
	}
	return source{scan: text.scan, close: release, usesPoint: text.options.Separator == ','}, nil
}

// decode reads the file from its start as UTF-8, less the lines to skip, which
// need not be valid CSV.
func (t *textFile) decode() (*bufio.Reader, *io.SectionReader, error) {
	raw := io.NewSectionReader(t.file, 0, t.size)
	text := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(t.encoding.NewDecoder())), sampleBytes)
	if start, _ := text.Peek(sampleBytes); !bytes.ContainsRune(start, '\n') && bytes.ContainsRune(start, '\r') {
		text = bufio.NewReaderSize(macLines{text}, sampleBytes)
	}
	for range t.options.Skip {
		if _, err := text.ReadString('\n'); err == io.EOF {
			break
		} else if err != nil {
			return nil, nil, err
		}
	}
	return text, raw, nil
}

// macLines reads a file whose lines end in a carriage return alone, which is
// what Excel's "CSV (Macintosh)" writes.
type macLines struct{ io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func newCSV(text *bufio.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	// Trimming here matters only before a quote. It is slow, and between tabs
	// it would swallow empty cells.
	start, _ := text.Peek(sampleBytes)
	reader.TrimLeadingSpace = separator > ' ' && bytes.Contains(start, []byte(` "`))
	return reader
}

func (t *textFile) scan(stage string, visit func(record) error) error {
	text, raw, err := t.decode()
	if err != nil {
		return err
	}
	reader := newCSV(text, t.options.Separator)
	for count := 1; ; count++ {
		cells, err := reader.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return t.explain(err)
		}
		if count%checkEvery == 0 {
			done, _ := raw.Seek(0, io.SeekCurrent) // only reports the offset
			t.options.Progress(stage, done, t.size)
		}
		if trim(cells) {
			line, _ := reader.FieldPos(0)
			if err := visit(record{t.options.Skip + line, cells}); err != nil {
				return err
			}
		}
	}
}

func (t *textFile) explain(err error) error {
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf(`line %d has a stray or unclosed quote: a cell that holds a quote must be in quotes `+
			`itself, with its own doubled, as in "a ""b"" c"`,
			t.options.Skip+syntax.StartLine)
	}
	return err
}
