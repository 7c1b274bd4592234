package machine

import (
	"math"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"
)

func tree(contents map[string]string) files {
	fsys := fstest.MapFS{}
	for name, text := range contents {
		fsys[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return files{fsys}
}

func TestControlGroups(t *testing.T) {
	const (
		meminfo = "MemTotal: 9000 kB\nMemAvailable:    8000 kB"
		v2      = "30 25 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"
	)
	for _, c := range []struct {
		name   string
		files  map[string]string
		cores  float64
		memory int64
	}{
		{"none", map[string]string{}, math.Inf(1), 8000 << 10},
		{"version 2, the tightest limits on a parent", map[string]string{
			"proc/self/cgroup":                      "0::/job/step",
			"proc/self/mountinfo":                   v2,
			"sys/fs/cgroup/job/step/cpu.max":        "max 100000",
			"sys/fs/cgroup/job/step/memory.max":     "max",
			"sys/fs/cgroup/job/step/memory.current": "100",
			"sys/fs/cgroup/job/cpu.max":             "150000 100000",
			"sys/fs/cgroup/job/memory.max":          "5000",
			"sys/fs/cgroup/job/memory.current":      "4000",
			"sys/fs/cgroup/job/memory.stat":         "file 3000\nshmem 2500\ninactive_file 300\nactive_file 200",
		}, 1.5, 1500},
		{"version 2, over its limit", map[string]string{
			"proc/self/cgroup":             "0::/",
			"proc/self/mountinfo":          v2,
			"sys/fs/cgroup/memory.max":     "5000",
			"sys/fs/cgroup/memory.current": "6000",
		}, math.Inf(1), 0},
		{"version 1 in a container", map[string]string{
			"proc/self/cgroup": "5:cpuset:/other\n4:memory:/docker/a\n3:cpu,cpuacct:/docker/a",
			"proc/self/mountinfo": "1 0 0:1 /other /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n" +
				"2 0 0:2 /docker/a /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n" +
				"3 0 0:3 /docker/a /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "50000",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":  "5000",
			"sys/fs/cgroup/memory/memory.usage_in_bytes":  "3000",
			"sys/fs/cgroup/memory/memory.stat":            "inactive_file 1\ntotal_inactive_file 700",
		}, 0.5, 2700},
	} {
		c.files["proc/meminfo"] = meminfo
		groups := tree(c.files).controlGroups()
		memory, err := groups.availableMemory()
		if cores := groups.cpuQuota(); cores != c.cores || memory != c.memory || err != nil {
			t.Errorf("%s: %v cores, %d bytes, %v; want %v and %d", c.name, cores, memory, err, c.cores, c.memory)
		}
	}
	if _, err := tree(nil).controlGroups().availableMemory(); err == nil {
		t.Error("no error without /proc/meminfo")
	}
}

func TestTopology(t *testing.T) {
	got := tree(map[string]string{
		"sys/devices/system/node/node0/cpulist":           "0,2",
		"sys/devices/system/node/node12/cpulist":          "1,3",
		cpuFolder + "/cpu1/topology/thread_siblings_list": "1,3",
		cpuFolder + "/cpu2/topology/thread_siblings_list": "0,2",
		cpuFolder + "/cpu3/topology/thread_siblings_list": "1,3",
	}).topology([]int{1, 2, 3, 7})
	if want := []CPU{{1, 1, 12}, {2, 0, 0}, {3, 1, 12}, {7, 7, 0}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestThisHost(t *testing.T) {
	d := Describe()
	if d.Hostname == "" || d.Kernel == "" || d.Cores < 1 || d.Threads < d.Cores || d.NUMANodes < 1 {
		t.Errorf("implausible description %+v", d)
	}
	if free, err := AvailableMemory(); err != nil || free <= 0 || free > d.Memory {
		t.Errorf("%d of %d bytes are available: %v", free, d.Memory, err)
	}
	if n := runtime.NumCPU(); len(AllowedCPUs()) != n || len(Topology()) != n || UsableCores() <= 0 || UsableCores() > float64(n) {
		t.Errorf("Go sees %d CPUs; got %v and %v usable", n, Topology(), UsableCores())
	}
}

func FuzzCPUList(f *testing.F) {
	for _, seed := range []string{"0", "0-3,8,10-11", "", "3-1", "1,1", "0-99999999999", "-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		ids := parseCPUList(list)
		if again := parseCPUList(FormatCPUs(ids)); len(ids) > maxCPUs || !slices.Equal(ids, again) {
			t.Errorf("%q gives %v, and once formatted %v", list, ids, again)
		}
	})
}

func TestFormatCPUs(t *testing.T) {
	if got := FormatCPUs([]int{0, 1, 2, 3, 8, 10, 11}); got != "0-3,8,10-11" {
		t.Errorf("got %q", got)
	}
}
