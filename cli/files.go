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
	if err != nil {
		return err
	} else if len(names) > 1 {
		return errUsage
	} else if s.db.InTransaction() {
		return errors.New("a transaction is open: COMMIT or ROLLBACK before .open")
	}
	db, err := database.Open(ctx, append(names, database.Memory)[0], *readOnly || s.readOnly)
	if err != nil {
		return err
	}
	db, s.db = s.db, db
	return db.Close()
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
