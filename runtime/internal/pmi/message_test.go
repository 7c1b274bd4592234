package pmi

import (
	"bytes"
	"io"
	"maps"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	got, err := parse("  rc=-1 cmd=get_result  msg=no such key value=a=b \r")
	if want := (message{"cmd": "get_result", "rc": "-1", "msg": "no", "value": "a=b"}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func FuzzMessage(f *testing.F) {
	for _, seed := range []string{"cmd=init pmi_version=1 pmi_subversion=1", "rc=0 cmd=x =y z", "cmd=", "\xff\x85cmd=\xc2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		m, err := parse(line)
		if err != nil {
			return
		}
		var fields []string
		for name, value := range m {
			fields = append(fields, name, value)
		}
		encoded := encode(m["cmd"], fields...)
		if again, err := parse(string(encoded)); err != nil || !maps.Equal(m, again) || bytes.Count(encoded, []byte("\n")) != 1 {
			t.Errorf("%q is %v, but encodes as %q: %v", line, m, encoded, err)
		}
	})
}

// converse plays requests to the server of a one-rank job.
func converse(requests string) (replies string, seen *recorder) {
	var out strings.Builder
	seen = new(recorder)
	NewServer(1, seen).Serve(0, struct {
		io.Reader
		io.Writer
	}{strings.NewReader(requests), &out})
	return out.String(), seen
}

const initLine = "cmd=init pmi_version=1 pmi_subversion=1\n"

func TestServerReportsFailures(t *testing.T) {
	for requests, want := range map[string]string{
		"hello\n":                             `0 failed 1: not a PMI-1 message: "hello"`,
		"cmd=barrier_in\n":                    "before init",
		"cmd=init pmi_version=2\n":            "speaks version 1",
		initLine + initLine:                   "a second time",
		initLine + "cmd=get_maxes\n":          "their own mpiexec",
		initLine + "cmd=abort exitcode=256\n": "0 failed 1: aborted",
		initLine + "cmd=abort exitcode=-1\n":  "0 failed 255: aborted",
		strings.Repeat("x", maxLine+1) + "\n": "longer than",
	} {
		if _, seen := converse(requests); !strings.Contains(seen.String(), want) {
			t.Errorf("%.60q: saw %q, want %q", requests, seen, want)
		}
	}
	if _, seen := converse(initLine + "cmd=pu"); seen.String() != "0 started" {
		t.Errorf("half a line from a dying rank: saw %q", seen)
	}
}

func FuzzServer(f *testing.F) {
	f.Add("cmd=put key=a value=b\ncmd=barrier_in\ncmd=get key=a\ncmd=finalize\n")
	f.Add("cmd=abort exitcode=3 cause=!\n")
	f.Fuzz(func(t *testing.T, requests string) {
		replies, _ := converse(initLine + requests)
		count := 0
		err := receive(strings.NewReader(replies), func(message) error { count++; return nil })
		if err != nil || count < 1 || count > 1+strings.Count(requests, "\n") {
			t.Errorf("%q got the replies %q: %v", requests, replies, err)
		}
	})
}
