package workbook

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// archive is the zip file of XML parts that a workbook is (ECMA-376 part 2). Names of parts ignore case.
type archive map[string]*zip.File

func newArchive(files []*zip.File) archive {
	parts := archive{}
	for _, file := range files {
		parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	return parts
}

// parse hands a part to read, and then reads to its end, where the checksum is compared.
func (a archive) parse(name string, read func(*xml.Decoder) error) error {
	file := a[strings.ToLower(name)]
	if file == nil {
		return fmt.Errorf("%s is missing", name)
	}
	content, err := file.Open()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer func() { _ = content.Close() }() // it was only read
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	err = read(decoder)
	if err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (a archive) decode(name string, into any) error {
	return a.parse(name, func(decoder *xml.Decoder) error { return decoder.Decode(into) })
}

// relationship is a link from one part to another.
type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// relationships lists the links of a part, or of the archive if name is empty. Each Target is the full name of a
// part, and each Type is the last word of its URI, such as "worksheet".
func (a archive) relationships(name string) ([]relationship, error) {
	folder, file := path.Split(name)
	var list struct {
		Links []relationship `xml:"Relationship"`
	}
	err := a.decode(folder+"_rels/"+file+".rels", &list)
	for i := range list.Links {
		link := &list.Links[i]
		link.Type = path.Base(link.Type)
		if !path.IsAbs(link.Target) {
			link.Target = path.Join("/", folder, link.Target)
		}
		link.Target = link.Target[1:]
	}
	return list.Links, err
}
