package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/psyql/psyql/cli/internal/database"
)

// deepestRead stops a script that reads itself.
const deepestRead = 20

func (s *shell) read(ctx context.Context, args []string) error {
	path := args[0]
	if s.readDepth == deepestRead {
		return fmt.Errorf("scripts are nested %d deep: does %s read itself?", deepestRead, path)
	}
	if err := refuseDatabase(s.db, path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	s.readDepth++
	defer func() { s.readDepth-- }()
	return errors.Join(s.runScript(ctx, interruptibleReader{ctx, file}, path+" line"), file.Close())
}

// open keeps the old database if the new one cannot be opened.
func (s *shell) open(ctx context.Context, args []string) error {
	flags := pflag.NewFlagSet(".open", pflag.ContinueOnError)
	readOnly := flags.Bool("readonly", false, "")
	names, err := parseFlags(flags, args)
	switch {
	case err != nil:
		return err
	case len(names) > 1:
		return errUsage
	case s.db.InTransaction():
		return errors.New("a transaction is open: COMMIT or ROLLBACK before .open")
	}
	name := database.Memory
	if len(names) == 1 {
		name = names[0]
	}
	db, err := database.Open(ctx, name, *readOnly || s.readOnly)
	if err != nil {
		return err
	}
	old := s.db
	s.db = db
	return old.Close()
}

func (s *shell) report(ctx context.Context, args []string) error {
	bound := []any{args[0], args[1]}
	for _, option := range args[3:] {
		bound = append(bound, option)
	}
	file, err := stageFile(s.db, args[2])
	if err != nil {
		return err
	}
	return file.finish(s.db, s.timed(func() error {
		page, err := s.db.List(ctx, "SELECT psyql_report(?"+strings.Repeat(", ?", len(bound)-1)+")", bound...)
		if err == nil {
			_, err = file.WriteString(page[0])
		}
		return err
	}))
}
