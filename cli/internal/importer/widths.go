package importer

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// widestColumn keeps the sum of the widths far from overflow.
const widestColumn = 1 << 16

// ParseWidths reads the widths of fixed columns, such as "8,-2,40x1": one column of 8 characters, 2 characters to
// leave out, and 40 columns of 1.
func ParseWidths(text string) ([]int, error) {
	var widths []int
	for part := range strings.SplitSeq(strings.ToLower(text), ",") {
		countText, widthText, repeated := strings.Cut(strings.TrimSpace(part), "x")
		if !repeated {
			countText, widthText = "1", countText
		}
		count, countErr := strconv.Atoi(countText)
		width, widthErr := strconv.Atoi(widthText)
		if countErr != nil || widthErr != nil || count < 1 || width == 0 || max(width, -width) > widestColumn {
			return nil, fmt.Errorf("%q is no width: write 8,40x1 for 8 characters and then 40 columns of 1", part)
		}
		if count > mostColumns-len(widths) {
			return nil, fmt.Errorf("SQLite allows %d columns", mostColumns)
		}
		for range count {
			widths = append(widths, width)
		}
	}
	return widths, nil
}

// fixedColumns cuts lines at fixed positions.
type fixedColumns struct {
	widths []int
	total  int
	// A program that pads by bytes, in GBK or Shift JIS, gives two positions to a Chinese or Japanese character.
	wideCountsTwice bool
}

var displayWidth = &runewidth.Condition{}

// newFixedColumns counts wide characters in whichever way makes more of the sample's lines as long as the widths.
func newFixedColumns(widths []int, sample []string) (*fixedColumns, error) {
	f := &fixedColumns{widths: widths}
	for _, width := range widths {
		f.total += max(width, -width)
	}
	var fitOnce, fitTwice, longest int
	for _, line := range sample {
		if utf8.RuneCountInString(line) == f.total {
			fitOnce++
		}
		if displayWidth.StringWidth(line) == f.total {
			fitTwice++
		}
		longest = max(longest, displayWidth.StringWidth(line))
	}
	f.wideCountsTwice = fitTwice > fitOnce
	last := widths[len(widths)-1]
	if len(sample) > 0 && last > 0 && longest <= f.total-last {
		return nil, fmt.Errorf("--widths adds up to %d characters, but the lines have at most %d", f.total, longest)
	}
	return f, nil
}

// split gives empty cells for what a line lacks, since editors drop the blanks of unanswered last items.
func (f *fixedColumns) split(cells []string, line string) ([]string, error) {
	for _, width := range f.widths {
		end := 0
		for used := 0; used < max(width, -width) && end < len(line); used++ {
			r, size := utf8.DecodeRuneInString(line[end:])
			end += size
			if f.wideCountsTwice && displayWidth.RuneWidth(r) == 2 {
				used++
			}
		}
		if width > 0 {
			cells = append(cells, line[:end])
		}
		line = line[end:]
	}
	if rest := strings.TrimRight(line, " \t"); rest != "" {
		return nil, fmt.Errorf("goes on past the %d characters of --widths, with %s: "+
			"add widths, or -%d to leave that out", f.total, excerpt(rest), utf8.RuneCountInString(rest))
	}
	return cells, nil
}

const (
	// fewestAnswers in a row make a response string.
	fewestAnswers = 4
	// mostOptions is how many symbols one position of a response string shows. The last digit of an id shows ten.
	mostOptions = 8
)

// suggestWidths returns a value for --widths if the lines are equally long and end in response strings, or else "".
func suggestWidths(lines []string) string {
	if len(lines) <= mostOptions {
		return ""
	}
	length := len(lines[0])
	for _, line := range lines {
		if len(line) != length {
			return ""
		}
	}
	answers := 0
	for ; answers < length; answers++ {
		symbols := map[byte]bool{}
		for _, line := range lines {
			symbols[line[length-1-answers]] = true
		}
		if len(symbols) > mostOptions || len(symbols) == 1 && symbols[' '] {
			break
		}
	}
	switch {
	case answers < fewestAnswers:
		return ""
	case answers == length:
		return fmt.Sprintf("%dx1", answers)
	}
	return fmt.Sprintf("%d,%dx1", length-answers, answers)
}
