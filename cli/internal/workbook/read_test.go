package workbook

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, book *excelize.File, sheet string) ([]string, error) {
	path := filepath.Join(t.TempDir(), "book.xlsx")
	must(t, book.SaveAs(path))
	var all []string
	err := ReadSheet(t.Context(), path, sheet, func(_ int, cells []string) error {
		all = append(all, cells...)
		return nil
	})
	return all, err
}

func TestCellsAreReadWhateverTheirFormatShows(t *testing.T) {
	moment := time.Date(2024, 2, 1, 13, 5, 9, 0, time.UTC)
	cases := []struct {
		value  any
		format any // a built-in format's number, or a custom one
		want   string
	}{
		{0.123456789012345, 1, "0.123456789012345"},
		{0.756, 2, "0.756"},
		{0.25, 9, "0.25"},
		{1234567.0, 3, "1234567"},
		{1e-7, 11, "0.0000001"},
		{-3.5, `#,##0.0 "days";[Red](#,##0.0)`, "-3.5"},
		{12.5, `[$€-407]\ 0.00\h`, "12.5"},
		{7, "General", "7"},
		{42, "00000", "00042"},
		{int64(1234567890123456789), 0, "1234567890123456789"},
		{"007", 49, "007"},
		{"1E5", 0, "1E5"},
		{"01/02/2024", 14, "01/02/2024"},
		{true, 0, "TRUE"},
		{moment.Truncate(24 * time.Hour), 14, "2024-02-01"},
		{moment, 14, "2024-02-01 13:05:09"},
		{moment, 31, "2024-02-01 13:05:09"},
		{moment, "[$-409]d/m/yy", "2024-02-01 13:05:09"},
		{1.5, "[h]:mm", "36:00:00"},
		{0.375, 18, "09:00:00"},
		{moment, "h:mm", "2024-02-01 13:05:09"},
		{moment.Add(250 * time.Millisecond), 22, "2024-02-01 13:05:09.250"},
		{moment, `yyyy"年"m"月"`, "2024-02-01 13:05:09"},
		{moment, "ว/ด/ปปปป", "2024-02-01 13:05:09"},
		{0.375, `上午/下午h"时"mm"分"`, "09:00:00"},
		{1.5, "h:mm", "36:00:00"},
		{400.0, "[h]:mm", "9600:00:00"},
		{0.0625, "[mm]", "01:30:00"},
		{-0.0625, "[h]:mm", "-01:30:00"},
		{83.456 / 86400, "mm:ss.000", "00:01:23.456"},
		{-2.0, 14, "-2"},
	}
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		var want []string
		for i, c := range cases {
			var style excelize.Style
			if custom, ok := c.format.(string); ok {
				style.CustomNumFmt = &custom
			} else {
				style.NumFmt = c.format.(int)
			}
			id, err := book.NewStyle(&style)
			must(t, err)
			cell := fmt.Sprint("A", 2*i+1)
			must(t, book.SetCellValue("Sheet1", cell, c.value))
			must(t, book.SetCellStyle("Sheet1", cell, cell, id))
			want = append(want, c.want)
		}
		if got, err := read(t, book, ""); err != nil || !slices.Equal(got, want) {
			t.Errorf("dates from 1904: %v; error %v\ngot  %q\nwant %q", from1904, err, got, want)
		}
	}
}

func TestSheetIsNeverGuessed(t *testing.T) {
	book := excelize.NewFile()
	fill := func(sheet string) {
		_, err := book.NewSheet(sheet)
		must(t, err)
		must(t, book.SetCellValue(sheet, "A1", sheet))
	}
	expect := func(sheet, want string) {
		t.Helper()
		if cells, err := read(t, book, sheet); !strings.Contains(fmt.Sprint(cells, err), want) {
			t.Errorf("sheet %q gives %q, %v; want %s", sheet, cells, err, want)
		}
	}
	expect("", "every visible sheet is empty")
	fill("Hidden")
	must(t, book.SetSheetVisible("Hidden", false))
	fill("Scores")
	expect("", "[Scores] <nil>")
	fill("Notes")
	expect("", `several sheets have content: give --sheet one of ["Scores" "Notes"]`)
	expect("notes", "[Notes] <nil>")
	expect("Marks", `there is no sheet "Marks"`)
}
