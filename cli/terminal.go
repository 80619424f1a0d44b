package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/psyql/psyql/cli/internal/progress"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(stream io.Writer) int {
	if file, ok := stream.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// newBar returns nil, which draws nothing, unless a person is watching.
func newBar(stderr io.Writer) *progress.Bar {
	if !isTerminal(stderr) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return progress.New(stderr, func() int { return terminalWidth(stderr) })
}

// underBar erases the progress bar before it writes to the same screen.
type underBar struct {
	bar    *progress.Bar
	target io.Writer
}

func (w underBar) Write(p []byte) (int, error) {
	w.bar.Reset()
	return w.target.Write(p)
}
