package bank

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// cache remembers the models parsed last, so that an adaptive test does not
// parse its bank for every item. The key is the whole text, or the revision of a stored model.
type cache struct {
	sync.Mutex
	entries []cached // the latest used first
}

type cached struct {
	text  []byte
	model model.Model
	// revision is that of the row of psyql_models that last had this text, or empty.
	revision string
}

var parsed cache

func (c *cache) get(conn host.Conn, text string) (model.Model, error) {
	if m := c.find(func(e cached) bool { return string(e.text) == text }); m != nil {
		return m, nil
	}
	// Parsing takes about four times the memory of the text.
	const expansion = 4
	if err := work.New(context.Background()).Afford(expansion*float64(len(text)), "reading the model"); err != nil {
		return nil, err
	}
	own := []byte(text) // an interrupted parse outlives the text
	m, err := host.Await(conn, func() {}, func() (model.Model, error) { return Parse(own) })
	if err == nil {
		c.add(cached{text: own, model: m})
	}
	return m, err
}

func (c *cache) findRevision(revision string) model.Model {
	return c.find(func(e cached) bool { return revision != "" && e.revision == revision })
}

func (c *cache) setRevision(m model.Model, revision string) {
	c.Lock()
	defer c.Unlock()
	if i := slices.IndexFunc(c.entries, func(e cached) bool { return e.model == m }); i >= 0 {
		c.entries[i].revision = strings.Clone(revision)
	}
}

func (c *cache) find(wanted func(cached) bool) model.Model {
	c.Lock()
	defer c.Unlock()
	i := slices.IndexFunc(c.entries, wanted)
	if i < 0 {
		return nil
	}
	found := c.entries[i]
	c.entries = slices.Insert(slices.Delete(c.entries, i, i+1), 0, found)
	return found.model
}

func (c *cache) add(entry cached) {
	const mostModels, mostBytes = 32, 32 << 20
	c.Lock()
	defer c.Unlock()
	c.entries = slices.Insert(c.entries, 0, entry)
	for i, bytes := 0, 0; i < len(c.entries); i++ {
		bytes += len(c.entries[i].text)
		if i == mostModels || i > 0 && bytes > mostBytes {
			c.entries = slices.Delete(c.entries, i, len(c.entries))
		}
	}
}
