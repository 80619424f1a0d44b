package option

import (
	"errors"
	"strconv"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
)

// The options that limit what a call may use. They never change its result.
var (
	Threads = NewWhole("threads", "", "The most threads to use; by default one for each core.", 1, 1024)
	// MaxMemory is in bytes. It reads as 0 unless it is given, since its default depends on the process.
	MaxMemory = Handle[int]{convert: toInt, Spec: Spec{
		Key: "max_memory", Shape: "SIZE", Default: "4GiB", Check: checkSize,
		Help: "The most working memory to use: bytes, or a number with KiB, MiB, GiB or TiB (or KB, MB, GB, TB). " +
			"The default is less if the process has under 8 GiB left.",
	}}
)

func checkSize(value string) (string, error) {
	number := strings.TrimRight(strings.ToLower(value), "kmgtib ")
	unit := strings.TrimSpace(strings.ToLower(value)[len(number):])
	bytes, ok := host.Number(host.Text(number))
	if unit != "" && unit != "b" {
		base := map[string]float64{"": 1024, "ib": 1024, "b": 1000}[unit[1:]]
		power := strings.IndexByte("kmgt", unit[0])
		ok = ok && power >= 0
		for range power + 1 {
			bytes *= base
		}
	}
	if !ok || bytes < 1 || bytes > 1e18 {
		return "", errors.New("give a size such as 500MiB or 8GiB")
	}
	return strconv.FormatInt(int64(bytes), 10), nil
}
