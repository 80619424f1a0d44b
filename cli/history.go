package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
)

// history keeps what was typed between runs. It is a convenience, so a home
// folder that cannot be read or written is no error.
type history struct {
	editor *liner.State
	path   string
}

func openHistory(editor *liner.State) history {
	path, chosen := os.LookupEnv("PSYQL_HISTORY")
	if home, err := os.UserHomeDir(); !chosen && err == nil {
		path = filepath.Join(home, ".psyql_history")
	}
	saved, _ := os.ReadFile(path)
	entries := 0
	for entry := range strings.Lines(string(saved)) {
		editor.AppendHistory(strings.TrimSuffix(entry, "\n"))
		entries++
	}
	h := history{editor, path}
	if entries > 2*liner.HistoryLimit {
		h.write(os.O_TRUNC, func(file *os.File) (int, error) { return editor.WriteHistory(file) })
	}
	return h
}

// add appends at once, so that shells side by side keep each other's entries.
func (h history) add(entry string) {
	if entry != "" {
		h.editor.AppendHistory(entry)
		h.write(os.O_APPEND, func(file *os.File) (int, error) { return file.WriteString(entry + "\n") })
	}
}

func (h history) write(flag int, content func(*os.File) (int, error)) {
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|flag, 0o600); err == nil {
		_, _ = content(file)
		_ = file.Close()
	}
}
