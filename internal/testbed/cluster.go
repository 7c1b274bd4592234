package testbed

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// setUpLimit ends a set-up step that hangs.
const setUpLimit = 20 * time.Second

// Cluster is hosts that are network namespaces, each with its own sshd. They
// are joined by a bridge in one more namespace, and by nothing to the outside.
// Host i has 10.77.0.(i+1) on eth0, and every host has 172.17.0.1 on docker0.
type Cluster struct {
	Hosts []string // "node0", "node1" and so on
	SSH   []string // the command that reaches them; no word of it holds a space
	Temp  string   // the hosts' TMPDIR

	t      testing.TB
	folder string
	prefix string // of the namespaces' names
}

const hub = "hub"

// NewCluster starts hosts that last until the test ends.
func NewCluster(t testing.TB, hosts int) *Cluster {
	t.Helper()
	RequireRoot(t)
	Require(t, "ip", "tc", "nft", "ssh", "sshd", "ssh-keygen")
	c := &Cluster{t: t, folder: t.TempDir(), Temp: t.TempDir(), prefix: "gobench-" + rand.Text()[:8] + "-"}
	c.addNamespace(hub)
	c.ip(hub, "link add bridge0 type bridge", "address add 10.77.0.254/24 dev bridge0", "link set bridge0 up")
	c.run("", "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", c.path("key"))
	public, err := os.ReadFile(c.path("key.pub"))
	c.check(err)
	c.write("known_hosts", "* "+string(public))
	c.check(os.MkdirAll("/run/sshd", 0o755)) // sshd refuses to start without it

	var config strings.Builder
	for i := range hosts {
		host := fmt.Sprint("node", i)
		c.Hosts = append(c.Hosts, host)
		c.addNamespace(host)
		c.ip(hub, "link add "+host+" type veth peer name eth0 netns "+c.prefix+host, "link set "+host+" master bridge0 up")
		c.ip(host, "link add docker0 type veth peer name container0", "address add 172.17.0.1/16 dev docker0",
			"link set docker0 up", "link set container0 up", "address add "+address(i)+"/24 dev eth0", "link set eth0 up")
		c.startServer(i)
		fmt.Fprintf(&config, "Host %s\nHostName %s\n", host, address(i))
	}
	fmt.Fprintf(&config, "Host *\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile %s\nKexAlgorithms curve25519-sha256\n",
		c.path("key"), c.path("known_hosts"))
	c.write("ssh_config", config.String())
	c.SSH = c.inside(hub, "ssh", "-F", c.path("ssh_config"))
	return c
}

// CutOff makes a host drop every packet from now on, as if its cable were pulled.
func (c *Cluster) CutOff(host int) {
	c.t.Helper()
	c.run(`table inet cut {
		chain in { type filter hook input priority 0; iifname "eth0" drop; }
		chain out { type filter hook output priority 0; oifname "eth0" drop; }
	}`, c.inside(c.Hosts[host], "nft", "-f", "-")...)
}

// SlowLink limits the traffic between two hosts, each way, to a rate such as
// "20mbit". A host can have one slow link.
func (c *Cluster) SlowLink(a, b int, rate string) {
	c.t.Helper()
	for from, to := range map[int]int{a: b, b: a} {
		c.run("qdisc add dev eth0 root handle 1: htb\n"+
			"class add dev eth0 parent 1: classid 1:1 htb rate "+rate+"\n"+
			"filter add dev eth0 parent 1: protocol ip u32 match ip dst "+address(to)+" flowid 1:1\n",
			c.inside(c.Hosts[from], "tc", "-batch", "-")...)
	}
}

func address(host int) string { return fmt.Sprint("10.77.0.", host+1) }

func (c *Cluster) addNamespace(name string) {
	c.t.Helper()
	if out, err := execute("", "ip", "netns", "add", c.prefix+name); err != nil {
		Unavailable(c.t, "network namespaces cannot be made: %v: %s", err, out)
	}
	c.t.Cleanup(func() {
		// The sessions of a host that was cut off would stay for minutes.
		if pids := strings.Fields(c.run("", "ip", "netns", "pids", c.prefix+name)); len(pids) > 0 {
			_, _ = execute("", append([]string{"sh", "-c", `kill -KILL "$@"`, "sh"}, pids...)...) // some may have just ended
		}
		c.run("", "ip", "netns", "delete", c.prefix+name)
	})
	c.ip(name, "link set lo up")
}

// startServer returns once the host's sshd listens.
func (c *Cluster) startServer(host int) {
	c.t.Helper()
	sshd, err := exec.LookPath("sshd")
	c.check(err)
	args := c.inside(c.Hosts[host], sshd, "-D", "-e", "-f", os.DevNull, "-h", c.path("key"))
	for _, option := range []string{
		"ListenAddress " + address(host), "AuthorizedKeysFile " + c.path("key.pub"), "StrictModes no", "PidFile none",
		"UsePAM no", "PasswordAuthentication no", "KbdInteractiveAuthentication no",
		// Under the race detector, each process would linger for a second.
		"SetEnv GORACE=atexit_sleep_ms=0 TMPDIR=" + c.Temp + " HOME=" + c.folder,
	} {
		args = append(args, "-o", option)
	}
	server := exec.CommandContext(c.t.Context(), args[0], args[1:]...)
	log, err := server.StderrPipe()
	c.check(err)
	c.check(server.Start())
	c.t.Cleanup(func() { _ = server.Wait() }) // the end of the test has killed it
	defer time.AfterFunc(setUpLimit, func() { _ = log.Close() }).Stop()
	if line, _ := bufio.NewReader(log).ReadString('\n'); !strings.Contains(line, "Server listening") {
		c.t.Fatalf("sshd did not start: %s", line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
}

func (c *Cluster) inside(namespace string, command ...string) []string {
	return append([]string{"ip", "netns", "exec", c.prefix + namespace}, command...)
}

func (c *Cluster) ip(namespace string, commands ...string) {
	c.t.Helper()
	c.run(strings.Join(commands, "\n"), "ip", "-netns", c.prefix+namespace, "-batch", "-")
}

func (c *Cluster) run(input string, command ...string) string {
	c.t.Helper()
	out, err := execute(input, command...)
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, out)
	}
	return out
}

func execute(input string, command ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), setUpLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin = strings.NewReader(input + "\n")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (c *Cluster) path(name string) string { return filepath.Join(c.folder, name) }

func (c *Cluster) write(name, text string) {
	c.t.Helper()
	c.check(os.WriteFile(c.path(name), []byte(text), 0o600))
}

func (c *Cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
