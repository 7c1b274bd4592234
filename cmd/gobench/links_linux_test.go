package main

import (
	"strings"
	"testing"

	"github.com/gobench/gobench/internal/testbed"
)

// The hosts of these tests share their cores with each other and with other
// tests, so healthy links differ more than they do in a real cluster.
const surveyLinks = "gobench links --factor 5 "

func TestLinksFindsASlowedLink(t *testing.T) {
	cluster, d := testbed.NewCluster(t, 3), newDesk(t)
	survey := surveyLinks + "--interfaces eth0 --hosts " + strings.Join(cluster.Hosts, ",") + " --ssh '" + strings.Join(cluster.SSH, " ") + "' --out "
	d.succeeds(survey+"healthy", "3 hosts, 3 links", "No link is")

	cluster.SlowLink(0, 2, "20mbit")
	d.succeeds(survey+"slowed; echo status $?", "slow link between node0 and node2", "slow hosts: 0, slow links: 1", "status 3")
	d.succeeds("printf '0,9\\n9,0\\n' > traffic; gobench map traffic --links slowed --hosts node0:1,node2:1,node1:1", " node1\n")
}

func TestLinksUnderHydra(t *testing.T) {
	testbed.Require(t, "mpiexec.hydra")
	const hydra = "mpiexec.hydra -launcher fork -localhost 127.0.0.1 "
	d := newDesk(t)
	d.succeeds(hydra+`-n 5 sh -c 'GOBENCH_HOST_NAME=host$((PMI_RANK / 2)) exec "$@"' sh `+surveyLinks, "3 hosts, 3 links", "links.csv")
	d.succeeds("! "+hydra+"-n 2 "+surveyLinks, "two hosts or more")
	d.succeeds("! "+hydra+"-n 2 "+surveyLinks+"--hosts a,b", "already placed")
}

func TestLinksUnderSlurm(t *testing.T) {
	d := newDesk(t, testbed.NewSlurm(t).Prefix...)
	d.succeeds(srun+"-N 2 --ntasks-per-node 2 "+surveyLinks, "node0 and node1: ", "links.csv")
	d.succeeds("salloc --quiet -N 2 "+surveyLinks, "node0 and node1: ", "links.csv")
}
