package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBenchmarksWithoutSharedMemory(t *testing.T) {
	dir := t.TempDir()
	ssh := "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done; sh -c \"$3\"\n"
	if err := os.WriteFile(filepath.Join(dir, "ssh"), []byte(ssh), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, where := range []string{"--transport tcp", "--hosts a,b --ssh ./ssh --interfaces lo"} {
		out, messages := succeed(t, dir, "--bench put --window allocate,shared --sync flush --sizes 8 --quick --launches 1 --csv - "+where)
		rows := rowsOf(t, out)
		if len(rows) != 1 || rows[0]["window"] != "allocate" || rows[0]["transport"] != "tcp" || rows[0]["floor_line_us"] != "" {
			t.Errorf("%s: got %v", where, rows)
		}
		if !strings.Contains(messages, "Left out 1 point of put") {
			t.Errorf("%s: the messages are %q", where, messages)
		}
	}
}
