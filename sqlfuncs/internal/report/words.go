package report

import (
	"strconv"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

const longestName = 60

// name returns an id as a reader would write it.
func name(id response.ID) string {
	if id.Kind == response.None {
		return "(blank)"
	}
	return chart.Shorten(id.Key(), longestName)
}

// count writes a number that is not negative, with commas between the thousands.
func count(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// length writes a share as a length in CSS or SVG.
func length(share float64) string {
	if !(share > 0) {
		return "0%"
	}
	return strconv.FormatFloat(100*min(share, 1), 'f', 1, 64) + "%"
}
