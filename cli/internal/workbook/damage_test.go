package workbook

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const soundRows = `<row r="1"><c r="A1" t="s"><v>0</v></c></row><row r="2"><c r="A2"><v>7</v></c></row>`

func worksheet(rows string) string {
	return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
}

// pack returns an uncompressed workbook of one sheet. Its styles are plain, and then each of the formats.
func pack(sheet string, formats ...int) []byte {
	styles := ""
	for _, id := range append([]int{0}, formats...) {
		styles += fmt.Sprintf(`<xf numFmtId="%d"/>`, id)
	}
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for name, content := range map[string]string{
		"_rels/.rels": `<R><Relationship Id="1" Type="x/officeDocument" Target="xl/book.xml"/></R>`,
		"xl/book.xml": `<workbook><sheets><sheet name="Marks" r:id="1"/></sheets></workbook>`,
		"xl/_rels/book.xml.rels": `<R><Relationship Id="1" Type="x/worksheet" Target="/xl/Sheet.xml"/>
			<Relationship Id="2" Type="x/sharedStrings" Target="texts.xml"/>
			<Relationship Id="3" Type="x/styles" Target="styles.xml"/></R>`,
		"xl/texts.xml":  `<sst><si><r><t>sco</t></r><r><t>re</t></r><rPh><t>guide</t></rPh></si></sst>`,
		"xl/styles.xml": "<styleSheet><cellXfs>" + styles + "</cellXfs></styleSheet>",
		"xl/sheet.xml":  sheet,
	} {
		part, _ := writer.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		_, _ = part.Write([]byte(content))
	}
	_ = writer.Close()
	return packed.Bytes()
}

func readPacked(t *testing.T, packed []byte) (string, error) {
	path := filepath.Join(t.TempDir(), "book.xlsx")
	must(t, os.WriteFile(path, packed, 0o600))
	var rows []string
	err := ReadSheet(t.Context(), path, "", func(row int, cells []string) error {
		rows = append(rows, fmt.Sprint(row, cells))
		return nil
	})
	return strings.Join(rows, " "), err
}

func TestDamageIsAnError(t *testing.T) {
	sound := worksheet(soundRows)
	if rows, err := readPacked(t, pack(sound)); err != nil || rows != "1 [score] 2 [7]" {
		t.Fatalf("the sound sheet gives %s, %v", rows, err)
	}
	for name, packed := range map[string][]byte{
		"bare ampersand":    pack(worksheet(soundRows + `<row><c t="str"><v>R & D</v></c></row>`)),
		"control character": pack(worksheet(soundRows + "<row><c t=\"str\"><v>\x01</v></c></row>")),
		"cut between rows":  pack("<worksheet><sheetData>" + soundRows),
		"no content":        pack(""),
		"missing text":      pack(worksheet(soundRows + `<row><c t="s"><v>9</v></c></row>`)),
		"repeated row":      pack(worksheet(soundRows + soundRows)),
		"repeated cell":     pack(worksheet(`<row><c r="A1"><v>1</v></c><c r="A1"><v>2</v></c></row>`)),
		"changed byte":      bytes.Replace(pack(sound), []byte("<v>7<"), []byte("<v>8<"), 1),
	} {
		_, err := readPacked(t, packed)
		if err == nil || !strings.Contains(err.Error(), `book.xlsx: the sheet "Marks" is damaged after row`) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Day 45352 is 1 March 2024, and 0.375 of a day is nine hours.
func TestBuiltInFormatsOfEveryCountry(t *testing.T) {
	for want, c := range map[string]struct {
		stored string
		ids    []int
	}{
		"09:00:00":            {"0.375", []int{20, 32, 33, 34, 35, 55, 56, 75, 76, 78, 79, 80}},
		"2024-03-01":          {"45352", []int{14, 27, 31, 34, 52, 55, 57, 71, 72, 73, 74, 81}},
		"2024-03-01 09:00:00": {"45352.375", []int{20, 22, 33, 75, 77}},
		"45352.375":           {"45352.375", []int{0, 37, 49, 59, 62, 67, 70}},
	} {
		for _, id := range c.ids {
			rows, err := readPacked(t, pack(worksheet(`<row><c s="1"><v>`+c.stored+"</v></c></row>"), id))
			if err != nil || rows != "1 ["+want+"]" {
				t.Errorf("%s in format %d gives %s, %v; want %s", c.stored, id, rows, err, want)
			}
		}
	}
}

// Whatever a sheet holds, the reader ends without a panic.
func FuzzSheet(f *testing.F) {
	f.Add(worksheet(soundRows))
	f.Add(worksheet(`<row r="3"><c r="XFD3" s="1"><v>-1e300</v></c><c t="inlineStr"><is><t>_x0041_</t></is></c></row>`))
	f.Fuzz(func(t *testing.T, sheet string) {
		rows, err := readPacked(t, pack(sheet, 14, 20, 46))
		if err == nil && rows == "" {
			t.Error("an empty sheet was chosen")
		}
	})
}
