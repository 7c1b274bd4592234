package launch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/launch"
)

var hostFiles = map[string]string{
	"h:2":                            "[{h 2}]",
	"h slots=2":                      "[{h 2}]",
	"h\tSlots = 2 max_slots=4\n":     "[{h 2}]",
	"h max-slots=4\ng: 3":            "[{h 4} {g 3}]",
	"a\nb\n":                         "[{a 0} {b 0}]",
	"a\nb\nA\n":                      "[{a 2} {b 1}]",
	"a:2\nb\na slots=3":              "[{a 5} {b 1}]",
	"w.1.test\nw.2.test\nmy-node-1":  "[{w.1.test 0} {w.2.test 0} {my-node-1 0}]",
	"[::1]:2\n::1\nme@[fe80::1%e0]":  "[{::1 3} {me@fe80::1%e0 1}]",
	"\ufeff# c\r\n\r\n a:1 # d\r\nb": "[{a 1} {b 1}]",
	"fd00:: slots=2":                 "[{fd00:: 2}]",
	"a:1, me@10.0.0.1:2,":            "[{a 1} {me@10.0.0.1 2}]",

	"# none":           "no host",
	"a\n\nb:0":         "line 3",
	"a\r\nb:x":         "line 2",
	"a b":              "between hosts",
	"a:2 slots=2":      "two counts",
	"-oProxyCommand=x": "not a host",
	"me@-x":            "not a host",
	"a;b":              "not a host",
	"$(a)":             "not a host",
	"fe80::1%$(a)":     "not a host",
	"node[1-4]":        "not a host",
	"a\x00:\x002\x00":  "UTF-8",
}

func outcome[T any](value T, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(value)
}

func TestHostFiles(t *testing.T) {
	for text, want := range hostFiles {
		if got := outcome(launch.ReadHostFile(strings.NewReader(text))); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func FuzzHostFile(f *testing.F) {
	for text := range hostFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		hosts, _ := launch.ReadHostFile(strings.NewReader(text))
		for _, host := range hosts {
			if host.Name[0] == '-' || strings.ContainsAny(host.Name, " \t\n'\"`$;&|<>()*?\\,=") {
				t.Errorf("%q is accepted", host.Name)
			}
			again, err := launch.ParseHosts(fmt.Sprintf("%s slots=%d", host.Name, max(host.Slots, 1)))
			if err != nil || again[0].Name != host.Name {
				t.Errorf("%q is read back as %v, %v", host.Name, again, err)
			}
		}
	})
}

func TestHostsTakeRanks(t *testing.T) {
	for _, c := range []struct {
		hosts          string
		perHost, ranks int
		block, cyclic  string
	}{
		{"a,b,c", 0, 4, "ranks 0-1 on a; rank 2 on b; rank 3 on c", "ranks 0,3 on a; rank 1 on b; rank 2 on c"},
		{"a,b,c", 0, 1, "rank 0 on a", "rank 0 on a"},
		{"a:3,b:1", 0, 4, "ranks 0-2 on a; rank 3 on b", "ranks 0,2-3 on a; rank 1 on b"},
		{"a:1,b:1", 4, 3, "ranks 0-2 on a", "ranks 0,2 on a; rank 1 on b"},
		{"a:1,b:1", 0, 3, "3 ranks do not fit in the hosts' 2 slots", "do not fit"},
	} {
		hosts, err := launch.ParseHosts(c.hosts)
		if err != nil {
			t.Fatal(err)
		}
		for cyclic, want := range map[bool]string{false: c.block, true: c.cyclic} {
			if got := outcome(launch.Cluster{Hosts: hosts, PerHost: c.perHost, Cyclic: cyclic}.Place(c.ranks)); !strings.Contains(got, want) {
				t.Errorf("%v, cyclic %v: got %s", c, cyclic, got)
			}
		}
	}
}

var placementFiles = map[string]string{
	"# c\r\ngobench-placement 1\r\n2 a\r\n\r\n1\tb # d\r\n0 A": "ranks 0,2 on a; rank 1 on b",

	"0 a":                             "line 1: a placement file starts with",
	"gobench-placement 2\n0 a":        `version "2"`,
	"gobench-placement 1":             "no rank",
	"gobench-placement 1\n0 a\n0 b":   "line 3: rank 0 is placed twice",
	"gobench-placement 1\n0 a\n999 b": "rank 1 has no host",
	"gobench-placement 1\n0 -a":       "not a host",
	"gobench-placement 1\n0":          "want a rank and a host",
}

func TestPlacementFiles(t *testing.T) {
	for text, want := range placementFiles {
		if got := outcome(launch.ReadHostMap(strings.NewReader(text))); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func FuzzPlacementFile(f *testing.F) {
	for text := range placementFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, err := launch.ReadHostMap(strings.NewReader(text))
		if err != nil {
			return
		}
		var written strings.Builder
		if err := read.Write(&written); err != nil {
			t.Fatal(err)
		}
		if again, err := launch.ReadHostMap(strings.NewReader(written.String())); !slices.Equal(again, read) {
			t.Errorf("%v is read back as %v, %v", read, again, err)
		}
	})
}
