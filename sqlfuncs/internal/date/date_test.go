package date

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

// Whatever the standard library writes in a platform's layout is read back.
func TestLayouts(t *testing.T) {
	layouts := []string{
		time.DateTime, time.RFC3339, "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05 UTC", "2006-01-02T15:04Z07:00",
		"2 January 2006  3:04 PM", "Monday, 2 January 2006, 3:04 PM", "Jan 2, 2006 at 3:04pm", "02-Jan-2006 15:04",
		"2006/01/02 3:04:05 PM GMT-07:00", "2006年1月2日 15:04", "02.01.2006 15:04", time.RFC1123Z,
	}
	rapid.Check(t, func(t *rapid.T) {
		want := time.Unix(60*rapid.Int64Range(0, 40_000_000).Draw(t, "minute"), 0).UTC()
		var p Parser
		for _, layout := range rapid.Permutation(layouts).Draw(t, "layouts") {
			got, ok := p.Parse(want.Format(layout))
			if !ok || !got.DayFirst.Equal(want) || !got.MonthFirst.Equal(want) {
				t.Fatalf("%s is read as %v, %v", want.Format(layout), got, ok)
			}
		}
	})
}

func TestReadings(t *testing.T) {
	const impossible = "01-01 00:00"
	for text, want := range map[string][2]string{
		"01/02/2024 9:30":             {"02-01 09:30", "01-02 09:30"},
		"13/02/24":                    {"02-13 00:00", impossible},
		"2/13/2024 12:05 am":          {impossible, "02-13 00:05"},
		"2024/03/04 9:10:00 AM GMT+1": {"03-04 08:10", "03-04 08:10"},
		"2024/03/04 下午2:10:00 GMT+8":  {"03-04 06:10", "03-04 06:10"},
		"March 4th, 2024 9:10 PM EST": {"03-05 02:10", "03-05 02:10"},
	} {
		got, ok := new(Parser).Parse(text)
		const layout = "01-02 15:04"
		if !ok || [2]string{got.DayFirst.Format(layout), got.MonthFirst.Format(layout)} != want {
			t.Errorf("%s is read as %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{
		"31/31/2024", "30 February 2024", "2024-03-01 25:00", "20 mins", "2024-03-01 9:00 XYZ",
	} {
		if got, ok := new(Parser).Parse(text); ok {
			t.Errorf("%s is read as %v", text, got)
		}
	}
}

// The two readings of a text differ only by an exchange of day and month.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"1/2/2024", "1 March 2024 9:05 PM", "2024年3月4日 下午3:00", "1.2.24 0:00+99"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := new(Parser).Parse(text)
		apart := got.DayFirst.Sub(got.MonthFirst).Abs()
		const day = 24 * time.Hour
		if ok && !got.DayFirst.IsZero() && !got.MonthFirst.IsZero() && (apart%day != 0 || apart > 366*day) {
			t.Fatalf("%q is read as %v", text, got)
		}
	})
}
