package pmi

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"
)

const twoOfMpirun = "OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_SIZE=2 OMPI_COMM_WORLD_RANK=0 PMIX_NAMESPACE="

func TestOnlyTheJobsRanksMeet(t *testing.T) {
	own := readOrigin(environment(twoOfMpirun + rand.Text())).meeting
	other := readOrigin(environment(twoOfMpirun + rand.Text())).meeting
	wait, err := own.host(2)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := other.join(1, 0); err == nil || !strings.Contains(err.Error(), "rank 0 did not start") {
		t.Errorf("a rank of another job got %v", err)
	}
	other.address = own.address
	for _, try := range []struct {
		as       *meeting
		rank     int
		admitted bool
	}{{other, 0, false}, {own, 2, false}, {own, 0, true}, {own, 0, false}, {own, 1, true}} {
		conn, err := try.as.join(try.rank, 0)
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
		_, _ = conn.Write(encode("init", "pmi_version", "1"))
		if _, err := conn.Read(make([]byte, 1)); (err == nil) != try.admitted {
			t.Fatalf("%+v: the reply was %v", try, err)
		}
		_ = conn.Close()
	}
	wait()
	if _, err := own.join(1, 0); err == nil {
		t.Error("the socket outlasts the meeting")
	}
}

func TestAChildOfMpirunsRankIsAlone(t *testing.T) {
	const rank = twoOfMpirun + "7"
	if o := readOrigin(environment(rank + " " + claimVariable + "=" + launchSignature(environment(rank)))); o.launched {
		t.Errorf("got %+v", o)
	}
}
