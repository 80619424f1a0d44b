package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/cli/internal/render"
)

// setting is an on/off switch that remembers whether the user has touched it.
type setting int

const (
	untouched setting = iota
	switchedOn
	switchedOff
)

func (s *setting) set(word string) error {
	switch strings.ToLower(word) {
	case "on", "yes", "true", "1":
		*s = switchedOn
	case "off", "no", "false", "0":
		*s = switchedOff
	default:
		return fmt.Errorf("%q is neither on nor off", word)
	}
	return nil
}

func (s *shell) setHeaders(_ context.Context, args []string) error {
	return s.headers.set(args[0])
}

func (s *shell) setTimer(_ context.Context, args []string) error {
	return s.timer.set(args[0])
}

func modeNames() []string {
	var names []string
	for _, mode := range render.Modes {
		names = append(names, mode.Name)
	}
	return names
}

func (s *shell) setMode(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return s.printText(ctx, "current output mode: "+s.mode.Name)
	}
	i := slices.Index(modeNames(), strings.ToLower(args[0]))
	if i < 0 {
		return fmt.Errorf("unknown mode %q: choose one of %s", args[0], strings.Join(modeNames(), ", "))
	}
	s.mode = render.Modes[i]
	return nil
}

func (s *shell) setOnce(_ context.Context, args []string) (err error) {
	if s.once != nil {
		return errOnceUnused
	}
	s.once, err = s.redirect(args[0])
	return err
}

func (s *shell) setOutput(_ context.Context, args []string) error {
	err := s.endRedirection(&s.output, nil)
	if err == nil && len(args) > 0 && args[0] != "stdout" {
		s.output, err = s.redirect(args[0])
	}
	return err
}
