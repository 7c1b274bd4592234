package results

import (
	"regexp"
	"strings"
)

const maxNameLength = 100

var unsafeInName = regexp.MustCompile(`[^a-z0-9_]+`)

// SafeName turns any text into a short file name of lower-case letters, digits,
// underscores and inner dashes.
func SafeName(text string) string {
	name := unsafeInName.ReplaceAllString(strings.ToLower(text), "-")
	if name = strings.Trim(name[:min(len(name), maxNameLength)], "-"); name == "" {
		return "unnamed"
	}
	return name
}
