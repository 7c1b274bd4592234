package machine

import (
	"io/fs"
	"strconv"
	"strings"
)

// files is the tree that holds proc/ and sys/. Any of its files may be
// missing: kernels, containers and sandboxes each hide different ones.
type files struct{ fs.FS }

// text returns a file's trimmed contents, or "" if it cannot be read.
func (f files) text(name string) string {
	data, _ := fs.ReadFile(f.FS, name)
	return strings.TrimSpace(string(data))
}

// number reads a file that holds one integer.
func (f files) number(name string) (int64, bool) {
	return leadingNumber(f.text(name))
}

func leadingNumber(text string) (int64, bool) {
	word, _, _ := strings.Cut(text, " ")
	n, err := strconv.ParseInt(word, 10, 64)
	return n, err == nil
}

// entry returns the value on the first line of the form "name: value" or
// "name value".
func entry(table, name string) string {
	for line := range strings.Lines(table) {
		if rest, ok := strings.CutPrefix(line, name); ok && strings.IndexAny(rest, ": \t") == 0 {
			return strings.Trim(rest, ": \t\n")
		}
	}
	return ""
}
