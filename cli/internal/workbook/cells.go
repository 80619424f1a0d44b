package workbook

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// richText is a string, whole or in runs of different fonts. Its phonetic guides are left out.
type richText struct {
	Whole string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

// escapedCharacter is how a workbook writes a character that XML forbids, such as _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

func (t richText) text() string { return unescape(t.Whole + strings.Join(t.Runs, "")) }

func (b *book) readTexts(decoder *xml.Decoder) error {
	var table struct {
		Texts []richText `xml:"si"`
	}
	err := decoder.Decode(&table)
	for _, text := range table.Texts {
		b.texts = append(b.texts, text.text())
	}
	return err
}

// rowElement and cellElement are ECMA-376 part 1, 18.3.1.73 and 18.3.1.4. One with no position follows the last.
type rowElement struct {
	Number int           `xml:"r,attr"`
	Cells  []cellElement `xml:"c"`
}

type cellElement struct {
	Position string   `xml:"r,attr"`
	Style    int      `xml:"s,attr"`
	Type     string   `xml:"t,attr"`
	Value    string   `xml:"v"`
	Inline   richText `xml:"is"`
}

// readRows visits the rows that hold anything. A fault anywhere in the sheet is an error.
func (b *book) readRows(ctx context.Context, s sheet, visit Visitor) error {
	last := 0
	var stopped error // by the caller, as opposed to by damage
	err := b.archive.parse(s.part, func(decoder *xml.Decoder) error {
		return eachRow(decoder, func(row rowElement) error {
			if row.Number == 0 {
				row.Number = last + 1
			}
			if row.Number <= last {
				return fmt.Errorf("row %d is out of order", row.Number)
			}
			cells, err := b.rowTexts(row)
			if err != nil {
				return err
			}
			last = row.Number
			stopped = ctx.Err()
			if stopped == nil && len(cells) > 0 {
				stopped = visit(row.Number, cells)
			}
			return stopped
		})
	})
	if err == nil || stopped != nil {
		return stopped
	}
	return fmt.Errorf("the sheet %q is damaged after row %d (%w): export it again, or repair it in a spreadsheet",
		s.name, last, err)
}

func eachRow(decoder *xml.Decoder, visit func(rowElement) error) error {
	sawData := false
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && sawData:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("it has no table of cells")
		case err != nil:
			return err
		}
		start, _ := token.(xml.StartElement)
		switch start.Name.Local {
		case "sheetData":
			sawData = true
		case "row":
			var row rowElement
			if err := decoder.DecodeElement(&row, &start); err != nil {
				return err
			}
			if err := visit(row); err != nil {
				return err
			}
		case "worksheet", "":
		default:
			// Other elements, such as the anchor of a button, have children called row.
			if err := decoder.Skip(); err != nil {
				return err
			}
		}
	}
}

// rowTexts returns a row's cells up to the last that is filled.
func (b *book) rowTexts(row rowElement) ([]string, error) {
	var texts []string
	column := 0
	for _, cell := range row.Cells {
		column++
		if cell.Position != "" {
			var err error
			column, _, err = excelize.CellNameToCoordinates(cell.Position)
			if err != nil {
				return nil, err
			}
		}
		text, err := b.cellText(cell)
		if err != nil {
			return nil, err
		}
		if text == "" {
			continue
		}
		texts = append(texts, make([]string, max(0, column-len(texts)))...)
		if texts[column-1] != "" {
			return nil, fmt.Errorf("cell %s has two values", cell.Position)
		}
		texts[column-1] = text
	}
	return texts, nil
}

func (b *book) cellText(cell cellElement) (string, error) {
	value := strings.TrimSpace(cell.Value)
	if value == "" {
		return cell.Inline.text(), nil
	}
	switch cell.Type {
	case "s":
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(b.texts) {
			return "", fmt.Errorf("the text of cell %s is missing", cell.Position)
		}
		return b.texts[i], nil
	case "b":
		if value == "0" || value == "false" {
			return "FALSE", nil
		}
		return "TRUE", nil
	case "d": // a date that is already ISO 8601
		moment := strings.Replace(strings.TrimSuffix(value, "Z"), "T", " ", 1)
		return strings.TrimSuffix(strings.TrimSuffix(moment, ".000"), midnight), nil
	case "n", "":
		var f format
		if cell.Style >= 0 && cell.Style < len(b.formats) {
			f = b.formats[cell.Style]
		}
		return f.spell(value, b.from1904), nil
	}
	return unescape(cell.Value), nil // the text that a formula gave, or an error such as #N/A
}
