package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const pythonSource = "extension/packaging/python/psyql/"

const wheelMetadata = `Metadata-Version: 2.1
Name: psyql
Version: %s
Summary: %s
License: %s
Requires-Python: >=3.9
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

%s`

// writeWheel follows https://packaging.python.org/en/latest/specifications/binary-distribution-format/. The library
// does not link to Python, so one wheel serves every version. The shell is installed as it is, as the command psyql.
func (r release) writeWheel() error {
	platformTag, err := r.platformTag()
	if err != nil {
		return err
	}
	about, err := readManifest()
	if err != nil {
		return err
	}
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return err
	}
	tag := "py3-none-" + platformTag
	info := "psyql-" + version + ".dist-info/"
	var c contents
	c.copy("psyql/__init__.py", pythonSource+"__init__.py", 0o644)
	c.copy("psyql/py.typed", pythonSource+"py.typed", 0o644)
	c.copy("psyql/"+r.library, filepath.Join(r.built, r.library), 0o755)
	c.copy("psyql-"+version+".data/scripts/"+r.shell, filepath.Join(r.built, r.shell), 0o755)
	c.copyLicences(info+"licenses", r.built)
	c.add(info+"METADATA", fmt.Appendf(nil, wheelMetadata, version, about.Description, about.License, readme))
	c.add(info+"WHEEL", fmt.Appendf(nil, "Wheel-Version: 1.0\nGenerator: psyql\nRoot-Is-Purelib: false\nTag: %s\n",
		tag))
	c.add(info+"RECORD", record(c.files, info+"RECORD"))
	packed, err := c.zip()
	if err != nil {
		return err
	}
	return r.write(fmt.Sprintf("psyql-%s-%s.whl", version, tag), packed)
}

// record lists each file with its hash and size, and then itself with neither.
func record(files []file, ownName string) []byte {
	var list []byte
	for _, f := range files {
		hash := sha256.Sum256(f.content)
		list = fmt.Appendf(list, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(hash[:]),
			len(f.content))
	}
	return fmt.Appendf(list, "%s,,\n", ownName)
}

// oldestGlibc is the minor version of the oldest manylinux that pip knows for both processors.
const oldestGlibc = 17

// platformTag names, on Linux, the newest glibc that the shell or the library needs (PEP 600).
func (r release) platformTag() (string, error) {
	if r.wheelTag != "" {
		return r.wheelTag, nil
	}
	newest := 0
	for _, name := range []string{r.shell, r.library} {
		program, err := elf.Open(filepath.Join(r.built, name))
		if err != nil {
			return "", err
		}
		symbols, err := program.ImportedSymbols()
		if err := errors.Join(err, program.Close()); err != nil {
			return "", err
		}
		for _, symbol := range symbols {
			var minor int
			if _, err := fmt.Sscanf(symbol.Version, "GLIBC_2.%d", &minor); err == nil {
				newest = max(newest, minor, oldestGlibc)
			}
		}
	}
	if newest == 0 {
		return "", errors.New("this build does not use glibc, and musl cannot load a library written in Go")
	}
	return fmt.Sprintf("manylinux_2_%d_%s", newest, r.machine), nil
}

func (c *contents) zip() ([]byte, error) {
	if c.err != nil {
		return nil, c.err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range c.files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
