package importer

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// foreignFormat is a kind of file that users try to import, and that is neither text nor a workbook.
type foreignFormat struct {
	name       string
	remedy     string
	signatures []string // how such a file starts
	extensions []string // for binary files that have no signature of their own
}

// Formats that go by their extension come before the compressed ones, since R's files are compressed.
var foreignFormats = []foreignFormat{
	{
		name:       "an SQLite database",
		remedy:     "read its tables after ATTACH 'FILE' AS other",
		signatures: []string{"SQLite format 3\x00"},
	},
	{
		name:       "an SPSS file",
		remedy:     "save it as CSV in SPSS, or in R with write.csv(haven::read_sav(…), row.names = FALSE)",
		signatures: []string{"$FL2", "$FL3"},
	},
	{
		name:       "an R data file",
		remedy:     "load it in R, and save the data frame with write.csv(…, row.names = FALSE)",
		signatures: []string{"RDX2\n", "RDX3\n", "RDA2\n", "RDA3\n", "X\n\x00\x00\x00"},
		extensions: []string{".rds", ".rda", ".rdata"},
	},
	{
		name:       "a Stata file",
		remedy:     "save it as CSV with export delimited",
		signatures: []string{"<stata_dta>"},
		extensions: []string{".dta"},
	},
	{
		name:       "a SAS file",
		remedy:     "save it as CSV with PROC EXPORT",
		signatures: []string{"HEADER RECORD*******LIB"},
		extensions: []string{".sas7bdat"},
	},
	{
		name:       "a Parquet or Arrow file",
		remedy:     "save it as CSV",
		signatures: []string{"PAR1\x15", "ARROW1\x00"},
	},
	{
		name:       "a PDF document",
		remedy:     "export the data as CSV or .xlsx",
		signatures: []string{"%PDF-"},
	},
	{
		name:       "an Excel 97 workbook, or one with a password",
		remedy:     "save it as .xlsx with no password, or as CSV",
		signatures: []string{"\xd0\xcf\x11\xe0"},
	},
	{
		name:       "a zip archive",
		remedy:     "unpack it, or name it .xlsx if it is a workbook",
		signatures: []string{"PK\x03\x04"},
	},
	{
		name:       "a compressed file",
		remedy:     "unpack it first",
		signatures: []string{"\x1f\x8b", "\xfd7zXZ\x00", "BZh91AY&SY", "\x28\xb5\x2f\xfd"},
	},
}

// refuseForeign names a file's format, where the error would otherwise be about its encoding.
func refuseForeign(file io.ReaderAt, path string) error {
	start := make([]byte, 512)
	n, _ := file.ReadAt(start, 0) // a file that cannot be read fails again later
	start = start[:n]
	isBinary := bytes.IndexByte(start, 0) >= 0
	extension := strings.ToLower(filepath.Ext(path))
	startsWith := func(signature string) bool { return bytes.HasPrefix(start, []byte(signature)) }
	for _, format := range foreignFormats {
		named := isBinary && slices.Contains(format.extensions, extension)
		if named || slices.ContainsFunc(format.signatures, startsWith) {
			remedy := strings.Replace(format.remedy, "FILE", strings.ReplaceAll(path, "'", "''"), 1)
			return fmt.Errorf("%s is %s, which .import does not read: %s", path, format.name, remedy)
		}
	}
	return nil
}
