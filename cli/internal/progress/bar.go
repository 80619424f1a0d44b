// Package progress draws one line that tells how far a slow command has come.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	quietFor    = time.Second
	redrawEvery = 100 * time.Millisecond
	barCells    = 20
	eraseToEnd  = "\x1b[K"
)

// Bar is safe for use by several goroutines. A nil Bar draws nothing.
type Bar struct {
	terminal io.Writer
	width    func() int

	mutex    sync.Mutex
	started  time.Time
	nextDraw time.Time
	visible  bool
}

// New returns a bar on a terminal whose present width is told by width.
func New(terminal io.Writer, width func() int) *Bar {
	bar := &Bar{terminal: terminal, width: width}
	bar.Reset()
	return bar
}

// Reset erases the bar, and keeps it away for the next second.
func (b *Bar) Reset() {
	if b == nil {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.visible {
		b.draw("")
	}
	b.started = time.Now()
	b.nextDraw = b.started.Add(quietFor)
}

// Update tells the bar that done of total steps are behind; total 0 is unknown.
func (b *Bar) Update(label string, done, total int64) {
	if b == nil {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	now := time.Now()
	if now.Before(b.nextDraw) {
		return
	}
	b.nextDraw = now.Add(redrawEvery)
	amount := fmt.Sprint(done)
	if total > 0 {
		done = min(max(done, 0), total)
		full := int(barCells * done / total)
		amount = fmt.Sprintf("%s%s %3d%%", strings.Repeat("█", full), strings.Repeat("░", barCells-full),
			100*done/total)
	}
	b.draw(fmt.Sprintf("%s  %s  %ds", label, amount, int(now.Sub(b.started).Seconds())))
}

func (b *Bar) draw(line string) {
	if width := b.width(); width > 0 {
		line = fmt.Sprintf("%.*s", width-1, line) // a line that wrapped could not be erased
	}
	_, _ = io.WriteString(b.terminal, "\r"+line+eraseToEnd) // a lost bar must not fail the command
	b.visible = line != ""
}
