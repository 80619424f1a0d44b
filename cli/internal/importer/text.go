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
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	sampleBytes = 1 << 18
	lineEnds    = "\r\n\x1a" // the last is Ctrl-Z, with which DOS programs end a file
	strayQuote  = `has a stray or unclosed quote: a cell that holds a quote must be in quotes itself, ` +
		`with its own doubled, as in "a ""b"" c"`
)

// textFile is a file of separated values or of fixed columns.
type textFile struct {
	file     *os.File
	size     int64
	encoding encoding.Encoding
	options  Options
	sample   []string
	// splitLine appends the cells of a line. It is nil for CSV, where a record may span lines.
	splitLine func(cells []string, line string) ([]string, error)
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
	if err := refuseForeign(file, path); err != nil {
		release()
		return source{}, err
	}
	text.size, err = file.Seek(0, io.SeekEnd)
	if err == nil {
		err = text.chooseSplitting()
	}
	if err != nil {
		release()
		return source{}, fmt.Errorf("%s: %w", path, err)
	}
	hasComma := func(line string) bool { return strings.Contains(line, ",") }
	usesPoint := text.options.Separator == ',' || text.splitLine != nil && !slices.ContainsFunc(text.sample, hasComma)
	return source{scan: text.scan, close: release, usesPoint: usesPoint, sample: text.sample}, nil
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
	read := t.lineRecords(text)
	if t.splitLine == nil {
		read = t.csvRecords(text)
	}
	for count := 1; ; count++ {
		r, err := read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if count%checkEvery == 0 {
			done, _ := raw.Seek(0, io.SeekCurrent) // only reports the offset
			t.options.Progress(stage, done, t.size)
		}
		if trim(r.cells) {
			if err := visit(r); err != nil {
				return err
			}
		}
	}
}

// recordReader returns the next record, or io.EOF.
type recordReader func() (record, error)

func (t *textFile) csvRecords(text *bufio.Reader) recordReader {
	reader := newCSV(text, t.options.Separator)
	return func() (record, error) {
		cells, err := reader.Read()
		if err == nil {
			line, _ := reader.FieldPos(0)
			return record{line: t.options.Skip + line, cells: cells}, nil
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			err = fmt.Errorf("line %d %s", t.options.Skip+syntax.StartLine, strayQuote)
		}
		return record{}, err
	}
}

func (t *textFile) lineRecords(text *bufio.Reader) recordReader {
	r := record{line: t.options.Skip}
	return func() (record, error) {
		line, err := text.ReadString('\n')
		if err != nil && (line == "" || !errors.Is(err, io.EOF)) {
			return record{}, err
		}
		r.line++
		r.cells, err = t.splitLine(r.cells[:0], strings.TrimRight(line, lineEnds))
		if err != nil {
			return record{}, fmt.Errorf("line %d %w", r.line, err)
		}
		return r, nil
	}
}
