package tune

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/mpi"
)

func TestMain(m *testing.M) {
	ServeIfRank()
	os.Exit(m.Run())
}

// sandbox moves the configuration folder, puts a profile there, and returns its path and text.
func sandbox(t *testing.T) (ctx context.Context, path, text string) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv(mpi.ProfileVariable, "")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	path, err := mpi.DefaultProfilePath()
	old := badProfile()
	old.Machine = mpi.MachineKey()
	if err := errors.Join(err, old.Write(path)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx, path, contents(t, path)
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTuneOnRealRanksKeepsThePreviousProfile(t *testing.T) {
	ctx, path, before := sandbox(t)
	var report strings.Builder
	config := quiet("allreduce", 2)
	config.Budget, config.Only, config.Stdout = time.Second, []string{"allreduce", Thresholds}, &report
	if err := Tune(ctx, config); err != nil {
		t.Fatal(err)
	}
	profile, found, err := mpi.FindProfile()
	if err != nil || found != path {
		t.Fatalf("programs find %q, %v", found, err)
	}
	if bad := badProfile().Rules; slices.Contains(profile.Rules, bad[0]) || !slices.Contains(profile.Rules, bad[1]) {
		t.Errorf("the rules are %v", profile.Rules)
	}
	if contents(t, path+".old-1") != before || !strings.Contains(report.String(), path+".old-1") {
		t.Errorf("the previous profile is not kept, or not named in:\n%s", &report)
	}
}

// interrupter cancels when a message mentions its words.
type interrupter struct {
	words  string
	cancel func()
}

func (i interrupter) Write(message []byte) (int, error) {
	if strings.Contains(string(message), i.words) {
		i.cancel()
	}
	return len(message), nil
}

func TestInterruptionLosesNothing(t *testing.T) {
	ctx, path, before := sandbox(t)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	config := quiet("barrier", 2, 3)
	config.Stderr = interrupter{"on 3 ranks", cancel}
	if err := Tune(ctx, config); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if _, err := mpi.ReadProfile(path + ".unfinished-1"); err != nil || contents(t, path) != before {
		t.Errorf("the finished part: %v; the profile:\n%s", err, contents(t, path))
	}
}

func TestBadInputIsRefusedBeforeRacing(t *testing.T) {
	ctx, path, _ := sandbox(t)
	damaged := filepath.Join(t.TempDir(), "damaged")
	if err := os.WriteFile(damaged, []byte("gobench-profile 1\nbcast algorithm=guess\nend\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for words, spoil := range map[string]func(*Config){
		"--budget":         func(c *Config) { c.Budget = 0 },
		"--np: 1":          func(c *Config) { c.Ranks = []int{1} },
		"choose from":      func(c *Config) { c.Only = []string{"gatherv"} },
		"damaged:2":        func(c *Config) { c.From = damaged },
		"--from none":      func(c *Config) { c.Out = damaged },
		"must name a file": func(c *Config) { c.Out = filepath.Dir(path) },
		"cannot write":     func(c *Config) { c.Out = filepath.Join(path, "below") },
	} {
		config := quiet("barrier", 2)
		config.Stderr = interrupter{"Racing", func() { t.Errorf("%s: racing began", words) }}
		spoil(&config)
		if err := Tune(ctx, config); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestExplain(t *testing.T) {
	_, path, _ := sandbox(t)
	question := Question{Case: mpi.Case{Collective: "bcast"}, Ranks: []int{8}, Sizes: []int{64 << 10}, Crowded: Crowded}
	var answer strings.Builder
	if err := question.Answer(&answer); err != nil {
		t.Fatal(err)
	}
	for _, words := range []string{path, "bcast of 64 KiB on 8 ranks runs chain", "the profile's rule"} {
		if !strings.Contains(answer.String(), words) {
			t.Errorf("%q is not in:\n%s", words, &answer)
		}
	}
	question.Algorithm, question.NonBlocking = "shm", true
	if err := question.Answer(&answer); !errors.Is(err, mpi.ErrArgument) {
		t.Errorf("a forced algorithm that cannot apply gave %v", err)
	}
}
