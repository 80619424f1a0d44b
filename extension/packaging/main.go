// Command packaging puts a built shell and library into a wheel and into npm packages. `make dist` runs it from the
// project's root. It needs neither Python nor Node.
package main

import (
	"flag"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/psyql/psyql/estimators/model"
)

// platform is a target in Go's words, with the names that other tools have for it.
type platform struct {
	os      string
	library string
	shell   string
	npmOS   string
	npmCPU  string
	// wheelTag is empty for Linux, where it depends on the glibc that was linked.
	wheelTag string
	machine  string
}

// Go 1.26 needs macOS 12.
var platforms = map[string]platform{
	"linux/amd64": {
		os: "linux", library: "psyql.so", shell: "psyql", npmOS: "linux", npmCPU: "x64", machine: "x86_64",
	},
	"linux/arm64": {
		os: "linux", library: "psyql.so", shell: "psyql", npmOS: "linux", npmCPU: "arm64", machine: "aarch64",
	},
	"darwin/amd64": {
		os: "darwin", library: "psyql.dylib", shell: "psyql", npmOS: "darwin", npmCPU: "x64",
		wheelTag: "macosx_12_0_x86_64",
	},
	"darwin/arm64": {
		os: "darwin", library: "psyql.dylib", shell: "psyql", npmOS: "darwin", npmCPU: "arm64",
		wheelTag: "macosx_12_0_arm64",
	},
	"windows/amd64": {
		os: "windows", library: "psyql.dll", shell: "psyql.exe", npmOS: "win32", npmCPU: "x64", wheelTag: "win_amd64",
	},
}

// release is one platform's build, on its way into packages.
type release struct {
	platform
	built string // the folder with the shell, the library and the licences
	out   string
}

const version = model.Version

func main() {
	log.SetFlags(0)
	target := flag.String("platform", "", "the `OS/ARCH` that was built for")
	built := flag.String("built", "", "the `folder` with the shell, the library and the licences")
	out := flag.String("out", "dist", "the `folder` for the packages")
	flag.Parse()
	p, known := platforms[*target]
	if !known {
		log.Fatalf("there are no packages for the platform %q", *target)
	}
	r := release{platform: p, built: *built, out: *out}
	writers := map[string]func() error{"wheel": r.writeWheel, "npm": r.writeNPM, "node-library": r.copyNodeLibrary}
	for _, kind := range flag.Args() {
		write, known := writers[kind]
		if !known {
			log.Fatalf("%q is none of wheel, npm and node-library", kind)
		}
		if err := write(); err != nil {
			log.Fatalf("%s: %v", kind, err)
		}
	}
}

// file is one member of a package.
type file struct {
	name    string
	content []byte
	mode    fs.FileMode
}

// Every member has this time, the earliest that zip can hold, so that the same build gives the same package.
var epoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

// contents gathers the files of a package, and keeps the first error.
type contents struct {
	files []file
	err   error
}

func (c *contents) add(name string, content []byte) {
	c.files = append(c.files, file{name: name, content: content, mode: 0o644})
}

func (c *contents) copy(name, source string, mode fs.FileMode) {
	content, err := os.ReadFile(source)
	if c.err == nil {
		c.err = err
	}
	c.files = append(c.files, file{name: name, content: content, mode: mode})
}

// copyLicences adds psyql's own, and those of all that is compiled in.
func (c *contents) copyLicences(folder, built string) {
	c.copy(path.Join(folder, "LICENSE"), "LICENSE", 0o644)
	err := fs.WalkDir(os.DirFS(built), "licences", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			c.copy(path.Join(folder, name), filepath.Join(built, name), 0o644)
		}
		return err
	})
	if c.err == nil {
		c.err = err
	}
}

func (r release) write(name string, content []byte) error {
	target := filepath.Join(r.out, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o644)
}
