package response

import (
	"fmt"
	"strconv"
	"strings"
)

// Index finds IDs by their key.
type Index map[string]int

// NewIndex maps each ID to its position.
func NewIndex(ids []ID) Index {
	index := make(Index, len(ids))
	for i, id := range ids {
		index[id.Key()] = i
	}
	return index
}

// Find returns the ID's position, or −1.
func (index Index) Find(id ID) int {
	if i, ok := index[id.Key()]; ok {
		return i
	}
	return -1
}

// FindTyped is [Index.Find] for an id typed into an option, where 1.0 can mean the number 1.
func (index Index) FindTyped(text string) int {
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text,
		".") && index.Find(TextID(text)) < 0 {
		return index.Find(RealID(x))
	}
	return index.Find(TextID(text))
}

// LookAlike searches for one of ids that differs from one of known only in
// letter case, spaces or leading zeros, and describes the first such pair.
func LookAlike(ids, known []ID) (hint string, found bool) {
	if len(ids) == 0 {
		return "", false
	}
	loose := func(id ID) string {
		return strings.TrimLeft(strings.ToLower(strings.Join(strings.Fields(id.Key()), "")), "0")
	}
	wanted := make(map[string]ID, len(ids))
	for _, id := range ids {
		wanted[loose(id)] = id
	}
	for _, other := range known {
		if id, ok := wanted[loose(other)]; ok {
			return fmt.Sprintf("%s differs from %s only in case, spaces or leading zeros; spell them alike", id,
				other), true
		}
	}
	return "", false
}

// Sample lists the first few IDs for a message.
func Sample(ids []ID) string {
	const shown = 5
	names := make([]string, min(len(ids), shown))
	for i := range names {
		names[i] = ids[i].String()
	}
	if len(ids) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(ids)-shown)
	}
	return strings.Join(names, ", ")
}
