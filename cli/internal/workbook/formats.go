package workbook

import (
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	isoDateTime = "yyyy-mm-dd hh:mm:ss"
	// clock only marks a time, which cellText spells out: excelize would count
	// four more years of hours in a workbook whose dates start in 1904.
	clock = "clock"
)

// simplifyFormats replaces the number format of every style, in memory, with
// one that hides nothing and is the same in every country.
func simplifyFormats(book *excelize.File) error {
	if _, err := book.GetStyle(0); err != nil || book.Styles.CellXfs == nil {
		return nil // no styles, so no formats
	}
	codes := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, custom := range book.Styles.NumFmts.NumFmt {
			codes[custom.NumFmtID] = custom.FormatCode
		}
	}
	literals := regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]hms][^]]*]|\[magenta]|general`)
	for i := range len(book.Styles.CellXfs.Xf) {
		id := book.Styles.CellXfs.Xf[i].NumFmtID
		if id == nil {
			continue
		}
		code, custom := codes[*id]
		if !custom {
			code = builtInFormat(*id)
		}
		*id = 0
		code = simplify(literals.ReplaceAllString(strings.ToLower(code), ""))
		if code == "" {
			continue
		}
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		if err != nil {
			return err
		}
		*id = *book.Styles.CellXfs.Xf[style].NumFmtID
	}
	return nil
}

// builtInFormat covers the date and time formats of ECMA-376 part 1, 18.8.30,
// the East Asian ones included.
func builtInFormat(id int) string {
	switch {
	case 18 <= id && id <= 21, 32 <= id && id <= 33, 45 <= id && id <= 47:
		return "h:mm"
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return isoDateTime
	}
	return ""
}

// simplify takes a format without its literal text. "" is the plain number.
func simplify(code string) string {
	switch {
	case strings.ContainsAny(code, "yd") || strings.Contains(code, "mmm"):
		return isoDateTime
	case strings.ContainsAny(code, "hs"):
		return `"` + clock + `"`
	case len(code) > 1 && strings.Trim(code, "0") == "": // ids such as 00042
		return code
	}
	return ""
}
