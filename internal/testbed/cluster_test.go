package testbed

import (
	"slices"
	"strings"
	"testing"
)

func TestHostsAreReachedUntilCutOff(t *testing.T) {
	c := NewCluster(t, 2)
	c.SlowLink(0, 1, "20mbit")
	ssh := slices.Concat(c.SSH, []string{"-o", "BatchMode=yes", "-o", "ConnectTimeout=1", c.Hosts[1], "PATH=$PATH:/usr/sbin:/sbin ip address"})
	if out := c.run("", ssh...); !strings.Contains(out, address(1)) || !strings.Contains(out, "172.17.0.1") {
		t.Errorf("the host's addresses are:\n%s", out)
	}
	c.CutOff(1)
	if out, err := execute("", ssh...); err == nil {
		t.Errorf("the host still answers:\n%s", out)
	}
}
