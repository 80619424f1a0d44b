package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
)

const nodeSource = "extension/packaging/node/"

// manifest is the part of a package.json that a built package needs. It has no scripts, so installing runs nothing.
type manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	License     string            `json:"license"`
	Main        string            `json:"main,omitempty"`
	Types       string            `json:"types,omitempty"`
	Exports     json.RawMessage   `json:"exports,omitempty"`
	Engines     json.RawMessage   `json:"engines,omitempty"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	Libc        []string          `json:"libc,omitempty"`
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
}

// readManifest reads the project's own package.json, with its paths as they are in a built package.
func readManifest() (manifest, error) {
	var m manifest
	text, err := os.ReadFile("package.json")
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(bytes.ReplaceAll(text, []byte(nodeSource), nil), &m); err != nil {
		return m, err
	}
	if m.Version != version {
		return m, fmt.Errorf("package.json has version %s, and this is %s", m.Version, version)
	}
	return m, nil
}

// npmName is a platform as sqlite-vec's packages name it, such as windows-x64.
func (p platform) npmName() string { return p.os + "-" + p.npmCPU }

// only has npm refuse a package, or pass over an optional one, on any other platform.
func (p platform) only(m manifest) manifest {
	m.OS = []string{p.npmOS}
	m.CPU = []string{p.npmCPU}
	if p.os == "linux" {
		m.Libc = []string{"glibc"}
	}
	return m
}

// writeNPM writes a package that holds the library and installs with no registry. Under registry/ it writes the two
// that a registry would take: psyql for every platform, and the one with this platform's library, on which it depends.
func (r release) writeNPM() error {
	base, err := readManifest()
	if err != nil {
		return err
	}
	whole := loader()
	r.addLibrary(whole, r.npmName())
	wholeErr := r.writeTarball(fmt.Sprintf("psyql-%s-%s.tgz", version, r.npmName()), r.only(base), whole)

	portable := base
	portable.Optional = map[string]string{}
	for _, p := range platforms {
		portable.Optional["psyql-"+p.npmName()] = version
	}
	portableErr := r.writeTarball(fmt.Sprintf("registry/psyql-%s.tgz", version), portable, loader())

	name := "psyql-" + r.npmName()
	about := manifest{
		Name:        name,
		Version:     version,
		Description: "psyql's library for one platform",
		License:     base.License,
	}
	library := new(contents)
	r.addLibrary(library, "")
	libraryErr := r.writeTarball(fmt.Sprintf("registry/%s-%s.tgz", name, version), r.only(about), library)
	return errors.Join(wholeErr, portableErr, libraryErr)
}

func loader() *contents {
	c := new(contents)
	for _, name := range []string{"index.cjs", "index.mjs", "index.d.cts", "index.d.mts"} {
		c.copy(name, nodeSource+name, 0o644)
	}
	c.copy("README.md", "README.md", 0o644)
	c.copy("LICENSE", "LICENSE", 0o644)
	return c
}

func (r release) addLibrary(c *contents, folder string) {
	c.copy(path.Join(folder, r.library), filepath.Join(r.built, r.library), 0o755)
	c.copyLicences(folder, r.built)
}

// copyNodeLibrary puts the library beside the loader in the checkout, which npm then packs for a git URL.
func (r release) copyNodeLibrary() error {
	c := new(contents)
	r.addLibrary(c, r.npmName())
	r.out = nodeSource
	err := c.err
	for _, f := range c.files {
		if err == nil {
			err = r.write(f.name, f.content)
		}
	}
	return err
}

func (r release) writeTarball(name string, m manifest, c *contents) error {
	text, err := json.MarshalIndent(m, "", "  ")
	if err := errors.Join(err, c.err); err != nil {
		return err
	}
	c.add("package.json", append(text, '\n'))
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, f := range c.files {
		header := &tar.Header{
			Name:    "package/" + f.name,
			Size:    int64(len(f.content)),
			Mode:    int64(f.mode),
			ModTime: epoch,
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.content); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.Close(), compressor.Close()); err != nil {
		return err
	}
	return r.write(name, packed.Bytes())
}
