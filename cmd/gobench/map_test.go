package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/launch"
)

func TestMap(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"traffic.csv": "from,to,bytes\n0,3,1000\n1,2,1000\n0,1,10\n",
		"links.csv":   "host_a,host_b,mb_per_s,format_version\na,b,1,1\na,c,1,1\nb,c,1000,1\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text, report := succeed(t, dir, "map traffic.csv --hosts a,b")
	m, err := launch.ReadHostMap(strings.NewReader(text))
	if err != nil || len(m) != 4 || m[0] != m[3] || m[1] != m[2] || m[0] == m[1] {
		t.Errorf("placed %v, %v", m, err)
	}
	if words := strings.Join(strings.Fields(report), " "); !strings.HasSuffix(words, "block 2 kB 99.5% cyclic 2.01 kB 100.0% mapped 10 B 0.5%") {
		t.Errorf("reported:\n%s", report)
	}
	for range 2 { // the second time replaces the first placement
		succeed(t, dir, "map traffic.csv --links . --ppn 2 --out placement")
	}
	if text := onlyFile(t, dir, "placement"); strings.Contains(text, " a\n") || strings.Count(text, " b\n") != 2 {
		t.Errorf("the slow host a is not avoided:\n%s", text)
	}
	for args, want := range map[string]string{
		"":                              "name the hosts",
		"--hosts a:1,b:2":               "4 ranks do not fit",
		"--hosts a,b -n 3":              "has 4 ranks",
		"--hosts a,d --links links.csv": "between a and d was not measured",
		"--hosts a,b --out traffic.csv": "is not a placement",
	} {
		if out, err := gobenchIn(t, dir, "map traffic.csv "+args).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: want %q, got %v: %s", args, want, err, out)
		}
	}
}
