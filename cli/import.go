package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/psyql/psyql/cli/internal/importer"
)

func importFlags(options *importer.Options) *pflag.FlagSet {
	flags := pflag.NewFlagSet(".import", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringVar(&options.Encoding, "encoding", "", "the `NAME` of the encoding, such as gbk or windows-1252")
	flags.Func("separator", "the `CHAR` between cells, or tab, or space for any run of spaces", func(
		value string,
	) error {
		value = cmp.Or(map[string]string{"tab": "\t", `\t`: "\t", "space": " "}[value], value)
		if utf8.RuneCountInString(value) != 1 || value == `"` {
			return errors.New("give one character other than a quote, or tab, or space")
		}
		options.Separator, _ = utf8.DecodeRuneInString(value)
		return nil
	})
	actionFlag(flags, "csv", "the same as --separator ,", func() { options.Separator = ',' })
	flags.Func("widths", "the `WIDTHS` of fixed columns, such as 8,40x1 for an id and 40 answers",
		func(value string) (err error) {
			options.Widths, err = importer.ParseWidths(value)
			return err
		})
	flags.Func("decimal", "the decimal `MARK`: point or comma", func(value string) error {
		options.Decimal = map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}[value]
		if options.Decimal == 0 {
			return errors.New("give point or comma")
		}
		return nil
	})
	flags.StringVar(&options.Sheet, "sheet", "", "the `NAME` of the workbook's sheet")
	flags.IntVar(&options.Skip, "skip", 0, "leave out the first `N` lines")
	flags.IntVar(&options.SkipLast, "skip-last", 0, "leave out the last `N` rows, such as averages")
	actionFlag(flags, "header", "the first row is names, though it looks like data", func() {
		options.Header = importer.HeaderPresent
	})
	actionFlag(flags, "noheader", "the first row is data", func() { options.Header = importer.HeaderAbsent })
	actionFlag(flags, "row-names", "the header lacks the first column's name", func() { options.RowNames = true })
	actionFlag(flags, "fill", "end short rows with NULLs", func() { options.Fill = true })
	flags.StringSliceVar(&options.Text, "text", nil, "keep the `COLUMNS`, given with commas, as text")
	return flags
}

func (s *shell) importFile(ctx context.Context, args []string) error {
	options := importer.Options{Progress: func(stage string, done, total int64) { s.bar.Update(stage, done, total) }}
	words, err := parseFlags(importFlags(&options), args)
	switch {
	case err != nil:
		return fmt.Errorf("%w: see .help import", err)
	case len(words) != 2:
		return errUsage
	case options.Widths != nil && options.Separator != 0:
		return errors.New("give either --widths or --separator")
	case options.Skip < 0 || options.SkipLast < 0:
		return errors.New("--skip and --skip-last take a count of 0 or more")
	}
	path := words[0]
	table := words[1]
	if err := refuseDatabase(s.db, path); err != nil {
		return err
	}
	return s.timed(func() error {
		result, err := importer.Import(ctx, s.db, path, table, options)
		for _, note := range result.Notes {
			s.tell("Note: %s: %s", path, note)
		}
		if err == nil && s.interactive {
			s.tell("Rows imported into %s: %d", table, result.Rows)
		}
		return err
	})
}
