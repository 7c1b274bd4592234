package tuning

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const sampleText = `gobench-profile 1
machine linux-amd64-test
eager-limit 8KiB
single-copy-from 100000

allreduce ranks=2-4 bytes=0-4KiB cores=own algorithm=ring segment=1MiB
bcast ranks=8 bytes=4097- algorithm=knomial radix=3
end
`

var sample = &Profile{
	Machine: "linux-amd64-test", EagerLimit: 8192, SingleCopyFrom: 100000,
	Rules: []Rule{
		{Collective: "allreduce", Ranks: Range{2, 4}, Bytes: Range{0, 4096}, Cores: OwnCores, Algorithm: "ring", Segment: 1 << 20},
		{Collective: "bcast", Ranks: Range{8, 8}, Bytes: Range{Min: 4097}, Algorithm: "knomial", Radix: 3},
	},
}

func TestParseReadsFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           sampleText,
		"windows":         "\ufeff" + strings.ReplaceAll(sampleText, "\n", "\r\n"),
		"returns":         strings.ReplaceAll(sampleText, "\n", "\r"),
		"capitals":        strings.ToUpper(sampleText),
		"tabs":            strings.ReplaceAll(sampleText, " ", " \t"),
		"comments":        "# mine\n\n" + strings.ReplaceAll(sampleText, "\n", " # note\n"),
		"no last newline": strings.TrimSpace(sampleText),
	} {
		if got, err := Parse(name, []byte(text)); err != nil || !reflect.DeepEqual(got, sample) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestParseNamesTheDamage(t *testing.T) {
	for _, damage := range []struct{ old, replacement, want string }{
		{sampleText, "", "f:1: the profile is empty"},
		{"gobench-profile", "suite,bench", "f:1: not a profile"},
		{"profile 1", "profile 2", `f:1: the profile has version "2"`},
		{"8KiB", "8 KiB", "f:3: eager-limit takes one value"},
		{"8KiB", "8kb", `f:3: "8kb" is not a size`},
		{"8KiB", "99999999999GiB", "f:3: \"99999999999gib\" is not a size"},
		{"single-copy-from", "eager-limit", "f:4: eager-limit is set twice"},
		{"allreduce", "alreduce", `f:6: no collective is called "alreduce"`},
		{"allreduce", "alltoallv", "f:6: a rule for alltoallv cannot depend on bytes"},
		{"=ring", "=rung", `f:6: allreduce has no algorithm "rung"; it has reduce_bcast`},
		{"=ring", "=ring radix=3", "f:6: allreduce algorithm ring takes no radix"},
		{"=ring", " = ring", "f:6: \"algorithm\" in the rule for \"allreduce\" is not NAME=VALUE"},
		{" algorithm=ring", "", "f:6: the rule has no algorithm"},
		{"2-4", "4-2", "f:6: a range is negative, or ends before it starts"},
		{"0-4KiB", "0", "f:6: \"bytes=0\": a range cannot end at 0"},
		{"=own", "=mine", "cores is any, own or shared"},
		{"radix=3", "radix=1", "f:7: the radix 1 is below 2"},
		{"radix=3", "ranks=3", "f:7: ranks is set twice"},
		{"radix=3", "colour=3", "f:7: \"colour=3\": a rule takes"},
		{"end\n", "end\nscan algorithm=linear\n", "f:9: there is text after"},
	} {
		_, err := Parse("f", []byte(strings.Replace(sampleText, damage.old, damage.replacement, 1)))
		if err == nil || !strings.Contains(err.Error(), damage.want) {
			t.Errorf("got %v, want %s", err, damage.want)
		}
	}
	for length := range len(sampleText) - 1 {
		if _, err := Parse("f", []byte(sampleText[:length])); err == nil {
			t.Errorf("the first %d bytes pass for a profile", length)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sampleText))
	f.Fuzz(func(t *testing.T, text []byte) {
		p, err := Parse("f", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Fatalf("the error names no place: %v", err)
			}
			return
		}
		if text, err = p.Format(); err != nil {
			t.Fatal(err)
		}
		if again, err := Parse("f", text); err != nil || !reflect.DeepEqual(again, p) {
			t.Fatalf("%+v came back as %+v, %v", p, again, err)
		}
	})
}

func TestWriteKeepsTheOldFileOnABadProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "p")
	if err := sample.Write(path); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []Profile{{Machine: "two\nlines"}, {EagerLimit: -1}, {Rules: []Rule{{Collective: "scan"}}}} {
		if bad.Write(path) == nil {
			t.Errorf("wrote %+v", bad)
		}
	}
	if got, err := Read(path); err != nil || !reflect.DeepEqual(got, sample) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFind(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	find := func(variable, machine, wantPath, wantError string) {
		t.Helper()
		t.Setenv(Variable, variable)
		p, path, err := Find(func() string {
			if machine == "" {
				t.Error("asked for the machine's key without need")
			}
			return machine
		})
		switch {
		case wantError != "":
			if err == nil || !strings.Contains(err.Error(), wantError) {
				t.Errorf("got %v, want %s", err, wantError)
			}
		case err != nil || path != wantPath || (len(p.Rules) > 0) != (path != ""):
			t.Errorf("got %+v from %q, %v; want one from %q", p, path, err, wantPath)
		}
	}
	find("", "", "", "")

	own, _ := DefaultPath(sample.Machine)
	copied, _ := DefaultPath("other")
	for _, path := range []string{own, copied} {
		if err := sample.Write(path); err != nil {
			t.Fatal(err)
		}
	}
	find("", sample.Machine, own, "")
	find("", "other", "", "")
	find("", "untuned", "", "")
	find("none", "", "", "")
	find(copied, "", copied, "")
	find(copied+"x", "", "", Variable)

	for want, text := range map[string]string{own + ":2:": sampleText[:20], "at most 1MiB": strings.Repeat("#", 2<<20)} {
		if err := os.WriteFile(own, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		find("", sample.Machine, "", want)
	}
}
