// Command psyql is a SQLite shell with the psyql functions built in.
package main

import (
	"os"

	"github.com/psyql/psyql/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
