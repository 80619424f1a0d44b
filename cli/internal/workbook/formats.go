package workbook

import (
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// format is what a number format says about the meaning of a number. How it would be rounded is ignored.
type format struct {
	kind   formatKind
	digits int // that a whole number is padded to with zeros, as in the id 00042
}

type formatKind int

const (
	plainNumber formatKind = iota
	date                   // with or without a time
	timeOfDay              // such as h:mm, which hides the days
	duration               // such as [h]:mm
)

func (b *book) readFormats(decoder *xml.Decoder) error {
	var styles struct {
		Custom []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			ID int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := decoder.Decode(&styles); err != nil {
		return err
	}
	custom := map[int]format{}
	for _, c := range styles.Custom {
		custom[c.ID] = parseFormat(c.Code)
	}
	for _, style := range styles.Cells {
		f, isCustom := custom[style.ID]
		if !isCustom {
			f = format{kind: builtInKind(style.ID)}
		}
		b.formats = append(b.formats, f)
	}
	return nil
}

// builtInKind covers the formats of ECMA-376 part 1, 18.8.30: the common ones to 47, the East Asian ones from 27 to
// 58, and the Thai ones from 71. Six ids (34, 35, 52, 53, 55 and 56) are times in one country and dates in another.
// As times they come out right either way, since a time with many days in it is given its date.
func builtInKind(id int) formatKind {
	switch {
	case id == 46, id == 79:
		return duration
	case slices.Contains([]int{18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 52, 53, 55, 56, 75, 76, 78, 80}, id):
		return timeOfDay
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return date
	}
	return plainNumber
}

var (
	// decoration is quoted or escaped text, padding, and a colour, condition or locale in brackets.
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]hmsชนท][^]]*]|\[magenta]|general`)
	// elapsed is a unit in brackets, which counts on past a day or an hour.
	elapsed = regexp.MustCompile(`\[[hmsชนท]+]`)
)

// parseFormat reads a format's code. Thai codes have their own letters for day, month and year (ว ด ป), and for
// hour, minute and second (ช น ท).
func parseFormat(code string) format {
	code = decoration.ReplaceAllString(strings.ToLower(code), "")
	hasPlaces := strings.ContainsAny(strings.ReplaceAll(code, ".0", ""), "#?")
	switch {
	case hasPlaces:
		return format{}
	case elapsed.MatchString(code):
		return format{kind: duration}
	case strings.ContainsAny(code, "ydวดป") || strings.Contains(code, "mmm"):
		return format{kind: date}
	case strings.ContainsAny(code, "hsชท"):
		return format{kind: timeOfDay}
	case strings.Trim(code, "0") == "":
		return format{digits: len(code)}
	}
	return format{}
}

// A workbook counts time in days.
const (
	millisecondsPerDay = 24 * 60 * 60 * 1000
	// A time of day that hides more days than this is a timestamp. With fewer it is a sum of times.
	longestDuration = 366
	// lastDay is 9999-12-31, past which a spreadsheet shows no date.
	lastDay = 2958465
	// Spreadsheets count a 29 February 1900, as day 60, which never was.
	falseLeapDay = 60
)

const midnight = " 00:00:00"

// spell writes a stored number so that it hides nothing, and reads the same in every country.
func (f format) spell(stored string, from1904 bool) string {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	if f.kind != plainNumber && math.Abs(value) < lastDay+1 {
		// A spreadsheet keeps time to the millisecond, and further digits are the error of the division into days.
		milliseconds := int64(math.Round(value * millisecondsPerDay))
		switch {
		case f.kind == date && value >= 1, f.kind == timeOfDay && value > longestDuration:
			return spellDate(milliseconds, from1904)
		case f.kind != date || value >= 0:
			return spellTime(milliseconds)
		}
	}
	if strings.Trim(stored, "-0123456789") != "" {
		stored = strconv.FormatFloat(value, 'f', -1, 64) // digits alone are kept, for an id too long for a float
	}
	if value >= 0 && value == math.Trunc(value) {
		return strings.Repeat("0", max(0, f.digits-len(stored))) + stored
	}
	return stored
}

func spellDate(milliseconds int64, from1904 bool) string {
	days := int(milliseconds / millisecondsPerDay)
	day := time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC)
	if from1904 {
		day = time.Date(1904, time.January, 1+days, 0, 0, 0, 0, time.UTC)
	} else if days < falseLeapDay {
		day = day.AddDate(0, 0, 1)
	}
	return strings.TrimSuffix(day.Format(time.DateOnly)+" "+spellTime(milliseconds%millisecondsPerDay), midnight)
}

func spellTime(milliseconds int64) string {
	if milliseconds < 0 {
		return "-" + spellTime(-milliseconds)
	}
	seconds := milliseconds / 1000
	text := fmt.Sprintf("%02d:%02d:%02d.%03d", seconds/3600, seconds/60%60, seconds%60, milliseconds%1000)
	return strings.TrimSuffix(text, ".000")
}
