// Package workbook reads and writes xlsx files.
//
// excelize writes them. They are read with encoding/xml, because excelize's row iterator takes a fault in the XML for
// the end of the sheet, and does not tell a cell's type or format.
package workbook

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Visitor takes one row of a sheet, numbered from 1, and may keep the cells.
type Visitor func(row int, cells []string) error

// ReadSheet visits the rows of a sheet, or of the only one with content if name
// is empty. Numbers come in full whatever their format shows, except that
// padding zeros are kept; dates come in ISO form and booleans as TRUE or FALSE.
func ReadSheet(ctx context.Context, path, name string, visit Visitor) error {
	file, err := zip.OpenReader(path)
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return err
	}
	var b *book
	if err == nil {
		defer func() { _ = file.Close() }() // it was only read
		b, err = openBook(newArchive(file.File))
	}
	if err != nil {
		return fmt.Errorf("%s is not a readable workbook (%w): "+
			"save it again as .xlsx with no password, or rename it .csv if it is text", path, err)
	}
	chosen, err := b.chooseSheet(ctx, name)
	if err == nil {
		err = b.readRows(ctx, chosen, visit)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// book holds what the cells of every sheet refer to.
type book struct {
	archive  archive
	sheets   []sheet
	texts    []string // the shared strings
	formats  []format // of each cell style
	from1904 bool     // dates count from 1904, as in Excel for Mac before 2011
}

// sheet is a sheet of cells, as opposed to a chart.
type sheet struct {
	name    string
	part    string
	visible bool
}

// workbookPart is the part that lists the sheets.
type workbookPart struct {
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

func openBook(parts archive) (*book, error) {
	links, err := parts.relationships("")
	if err != nil {
		return nil, err
	}
	main := slices.IndexFunc(links, func(link relationship) bool { return link.Type == "officeDocument" })
	if main < 0 {
		return nil, errors.New("it holds no document")
	}
	var workbook workbookPart
	if err := parts.decode(links[main].Target, &workbook); err != nil {
		return nil, err
	}
	links, err = parts.relationships(links[main].Target)
	if err != nil {
		return nil, err
	}
	b := &book{archive: parts, from1904: workbook.Properties.Date1904}
	byID := map[string]relationship{}
	for _, link := range links {
		byID[link.ID] = link
		switch link.Type {
		case "sharedStrings":
			err = parts.parse(link.Target, b.readTexts)
		case "styles":
			err = parts.parse(link.Target, b.readFormats)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, s := range workbook.Sheets {
		link, found := byID[s.Link]
		if !found {
			return nil, fmt.Errorf("the sheet %q is missing", s.Name)
		}
		if link.Type == "worksheet" {
			visible := s.State == "" || s.State == "visible"
			b.sheets = append(b.sheets, sheet{name: s.Name, part: link.Target, visible: visible})
		}
	}
	return b, nil
}

func sheetNames(sheets []sheet) []string {
	var names []string
	for _, s := range sheets {
		names = append(names, s.name)
	}
	return names
}

func (b *book) chooseSheet(ctx context.Context, name string) (sheet, error) {
	if name != "" {
		i := slices.IndexFunc(b.sheets, func(s sheet) bool { return strings.EqualFold(s.name, name) })
		if i < 0 {
			return sheet{}, fmt.Errorf("there is no sheet %q: give --sheet one of %q", name, sheetNames(b.sheets))
		}
		return b.sheets[i], nil
	}
	filled := slices.DeleteFunc(slices.Clone(b.sheets), func(s sheet) bool { return !s.visible || b.isEmpty(ctx, s) })
	switch len(filled) {
	case 0:
		return sheet{}, errors.New("there is nothing to import: every visible sheet is empty")
	case 1:
		return filled[0], nil
	}
	return sheet{}, fmt.Errorf("several sheets have content: give --sheet one of %q", sheetNames(filled))
}

// isEmpty is false for a damaged sheet too, so that it is never passed over in silence.
func (b *book) isEmpty(ctx context.Context, s sheet) bool {
	return b.readRows(ctx, s, func(int, []string) error { return errors.New("not empty") }) == nil
}
