// Package date reads dates and times as exports write them.
package date

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Readings is the moments that a text can mean. They differ only for a date
// such as 01/02/2024. One that is impossible, as month 13 is, is the zero time.
type Readings struct{ DayFirst, MonthFirst time.Time }

// Parser reads the dates of one column, which mostly share a layout. A date with no zone is in UTC.
type Parser struct {
	iso int // the index of the layout that served last
}

// isoLayouts are tried first, since long logs use them and they need no pattern.
var isoLayouts = []string{time.DateTime, time.RFC3339, "2006-01-02T15:04:05", time.DateOnly}

// Parse reads a date, with or without a time of day.
func (p *Parser) Parse(text string) (Readings, bool) {
	const shortest = len("1/2/24")
	if len(text) < shortest {
		return Readings{}, false
	}
	for range isoLayouts {
		if moment, err := time.Parse(isoLayouts[p.iso], text); err == nil {
			return Readings{moment, moment}, true
		}
		p.iso = (p.iso + 1) % len(isoLayouts)
	}
	day, sinceMidnight, ok := splitTime(strings.ToLower(text))
	if !ok {
		return Readings{}, false
	}
	readings := parseDay(day)
	for _, moment := range []*time.Time{&readings.DayFirst, &readings.MonthFirst} {
		if !moment.IsZero() {
			*moment = moment.Add(sinceMidnight)
		}
	}
	return readings, readings != Readings{}
}

// timeOfDay matches a lower-case time and its zone, at the end of a text.
var timeOfDay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:t|[\s\p{Zs}]at)?[\s\p{Zs},]*(上午|下午)?\s*` +
		`(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?[\s\p{Zs}]*([ap]\.?m\.?|上午|下午)?\s*` +
		`([a-z]{1,4})?\s*(?:([+-])(\d\d?):?(\d\d)?)?\s*$`)
})

// zoneHours gives the hours east of UTC of the abbreviations that have one meaning.
// CST is both American and Chinese; either way a column that has it keeps its order.
var zoneHours = map[string]int{
	"": 0, "z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
	"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
	"hkt": 8, "sgt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
}

// splitTime takes the time of day off a text, and returns it as the time since midnight in UTC.
func splitTime(text string) (day string, sinceMidnight time.Duration, ok bool) {
	match := timeOfDay().FindStringSubmatch(text)
	if match == nil {
		return text, 0, true
	}
	number := func(group int) float64 {
		x, _ := strconv.ParseFloat(match[group], 64) // 0 for a group that is absent
		return x
	}
	hours := number(2)
	minutes := number(3)
	seconds := number(4)
	half := match[1] + match[5]
	afternoon := strings.HasPrefix(half, "p") || half == "下午"
	switch {
	case afternoon && hours < 12:
		hours += 12
	case half != "" && !afternoon && hours == 12:
		hours = 0
	}
	zone, known := zoneHours[match[6]]
	if !known || hours > 23 || minutes > 59 || seconds >= 61 {
		return "", 0, false
	}
	offset := 60*number(8) + number(9)
	if match[7] == "-" {
		offset = -offset
	}
	wholeMinutes := 60*(hours-float64(zone)) + minutes - offset
	sinceMidnight = time.Duration(wholeMinutes)*time.Minute + time.Duration(seconds*float64(time.Second)+0.5)
	return strings.TrimSuffix(text, match[0]), sinceMidnight, true
}

// dayFiller matches what says nothing about a day: its weekday, and the "th" of "4th".
var dayFiller = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:星期|周).|(\d)(?:st|nd|rd|th)\b`)
})

var (
	// plainLayouts can be read in only one way.
	plainLayouts = []string{
		"2006 1 2", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006", "2 Jan 06", "2006 Jan 2",
	}
	dayFirstLayouts   = []string{"2 1 2006", "2 1 06"}
	monthFirstLayouts = []string{"1 2 2006", "1 2 06"}
)

func parseDay(text string) Readings {
	parts := strings.FieldsFunc(dayFiller().ReplaceAllString(text, "$1"), func(r rune) bool {
		return strings.ContainsRune(" \t\u00a0,./-年月日", r)
	})
	spaced := strings.Replace(strings.Join(parts, " "), "sept ", "sep ", 1)
	if day := parseAny(plainLayouts, spaced); !day.IsZero() {
		return Readings{day, day}
	}
	dayFirst := parseAny(dayFirstLayouts, spaced)
	if strings.Contains(text, ".") {
		// Nobody who writes 1.3.2024 puts the month first.
		return Readings{dayFirst, dayFirst}
	}
	return Readings{DayFirst: dayFirst, MonthFirst: parseAny(monthFirstLayouts, spaced)}
}

func parseAny(layouts []string, text string) time.Time {
	for _, layout := range layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day
		}
	}
	return time.Time{}
}
