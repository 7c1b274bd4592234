package results

import (
	"slices"
	"strings"
)

// Sort orders records by their axes, with the size last, so that the order does
// not depend on the order of measurement.
func Sort(records []Record) {
	slices.SortStableFunc(records, func(a, b Record) int {
		for _, c := range axes {
			if order := c.compare(&a, &b); order != 0 {
				return order
			}
		}
		return 0
	})
}

// partition groups items with equal keys, in order of first appearance.
func partition[T any, K comparable](items []T, key func(*T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for i := range items {
		k := key(&items[i])
		at, seen := index[k]
		if !seen {
			at = len(groups)
			index[k] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], items[i])
	}
	return groups
}

// groupBy groups the records that agree on all the given axes.
func groupBy(records []Record, by ...*Column) [][]Record {
	return partition(records, func(r *Record) string { return keyOf(r, by) })
}

func keyOf(r *Record, by []*Column) string {
	var key strings.Builder
	for _, c := range by {
		key.WriteString(c.key(r))
		key.WriteByte(0)
	}
	return key.String()
}

// varying returns the axes on which the records differ.
func varying(records []Record) []*Column {
	return filter(axes, func(c *Column) bool {
		for i := range records {
			if c.compare(&records[0], &records[i]) != 0 {
				return true
			}
		}
		return false
	})
}

// telling returns the axes that it takes to name one of the records.
func telling(records []Record) []*Column {
	differ := varying(records)
	return filter(axes, func(c *Column) bool { return c == benchColumn || slices.Contains(differ, c) })
}

// without returns the columns that are not among the dropped.
func without(from []*Column, dropped ...*Column) []*Column {
	return filter(from, func(c *Column) bool { return !slices.Contains(dropped, c) })
}

// follows reports whether the values on the given axes settle the value on c.
func follows(records []Record, c *Column, given ...*Column) bool {
	return distinct(records, given...) == distinct(records, append(slices.Clone(given), c)...)
}

// distinct counts the combinations of values that the records have on some axes.
func distinct(records []Record, on ...*Column) int {
	seen := map[string]bool{}
	for i := range records {
		seen[keyOf(&records[i], on)] = true
	}
	return len(seen)
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// describe lists the record's values on the given axes.
func describe(r *Record, on []*Column) string {
	var phrases []string
	for _, c := range on {
		phrases = append(phrases, c.Phrase(r))
	}
	return joinPhrases(phrases...)
}

func joinPhrases(phrases ...string) string {
	return strings.Join(filter(phrases, func(phrase string) bool { return phrase != "" }), ", ")
}
