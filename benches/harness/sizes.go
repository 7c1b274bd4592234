package harness

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// maxSize is far above any memory, and low enough that sizes cannot overflow.
const maxSize = humanize.PiByte

// ParseSize reads a number of bytes such as 4096, 4KiB or 400MB.
func ParseSize(text string) (int, error) {
	size, err := humanize.ParseBytes(strings.TrimSpace(text))
	if err != nil {
		return 0, fmt.Errorf("%q is not a size such as 4096, 4KiB or 400MB", text)
	}
	if size > maxSize {
		return 0, fmt.Errorf("%s cannot fit in memory", text)
	}
	return int(size), nil
}

// ParseSizes reads sizes and doubling ranges such as 1:4MiB.
func ParseSizes(items []string) ([]int, error) {
	var sizes []int
	for _, item := range items {
		from, to, isRange := strings.Cut(item, ":")
		if !isRange {
			to = from
		}
		first, err := ParseSize(from)
		if err != nil {
			return nil, err
		}
		last, err := ParseSize(to)
		if err != nil {
			return nil, err
		}
		if last < first {
			return nil, fmt.Errorf("the range %s runs backwards", item)
		}
		sizes = append(sizes, Doubling(first, last)...)
	}
	return distinct(sizes), nil
}
