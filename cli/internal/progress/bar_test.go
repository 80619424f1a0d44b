package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestBarAppearsAfterASecondAndLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		width := 80
		bar := New(&screen, func() int { return width })
		expect := func(want string) {
			t.Helper()
			if screen.String() != want {
				t.Errorf("drew %q, want %q", screen.String(), want)
			}
			screen.Reset()
		}
		time.Sleep(900 * time.Millisecond)
		bar.Update("reading", 1, 4)
		expect("")

		time.Sleep(200 * time.Millisecond)
		bar.Update("reading", 1, 4)
		bar.Update("reading", 2, 4) // too soon after the last
		expect("\rreading  █████░░░░░░░░░░░░░░░  25%  1s\x1b[K")

		time.Sleep(time.Second)
		width = 13
		bar.Update("fitting", 123, 0)
		expect("\rfitting  123\x1b[K")

		bar.Reset()
		bar.Update("fitting", 124, 0)
		bar.Reset()
		expect("\r\x1b[K")
	})
}
