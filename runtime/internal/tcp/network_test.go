package tcp

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/wire"
)

// testRank is a network with its failures, and addresses for its peer that a test may change.
type testRank struct {
	*Network
	peerAddresses []netip.AddrPort
	failures      chan error
}

func newRank(t *testing.T, rank int, secret Secret, timeout time.Duration) *testRank {
	t.Helper()
	listener, err := Listen(Loopback)
	if err != nil {
		t.Fatal(err)
	}
	r := &testRank{failures: make(chan error, 4)}
	r.Network = New(listener, Config{
		Rank: rank, Hosts: []string{"alpha", "beta"}, Secret: secret, Timeout: timeout, MaxFrame: 256,
		LookUp: func(int) ([]netip.AddrPort, error) { return r.peerAddresses, nil },
		Wake:   func() {}, Fail: func(err error) { r.failures <- err },
	})
	t.Cleanup(r.Close)
	return r
}

func newPair(t *testing.T) (a, b *testRank) {
	t.Helper()
	secret := NewSecret()
	a, b = newRank(t, 0, secret, time.Minute), newRank(t, 1, secret, time.Minute)
	a.peerAddresses, b.peerAddresses = b.listener.Addresses, a.listener.Addresses
	return a, b
}

// until polls the ranks, as their engines would.
func until(t *testing.T, done func() bool, ranks ...*testRank) {
	t.Helper()
	for deadline, polls := time.Now().Add(20*time.Second), 0; !done(); polls++ {
		if time.Now().After(deadline) {
			t.Fatal("timed out")
		}
		if polls > 10 {
			time.Sleep(50 * time.Microsecond)
		}
		for _, r := range ranks {
			r.Flush()
			r.Ready()
		}
	}
}

// pass sends one frame, and checks what arrives.
func pass(t *testing.T, from, to *testRank, payload []byte, lend bool) {
	t.Helper()
	header := wire.Header{Kind: 3, Tag: -7, Context: 1 << 60, Length: int64(len(payload))}
	out, in := from.Stream(to.config.Rank), to.Stream(from.config.Rank)
	if lend {
		out.Lend(header, payload)
	} else {
		copy(out.Append(len(payload)), payload)
		out.Commit(header)
	}
	var got []byte
	until(t, func() bool {
		h, data := in.Peek()
		if h != nil && *h != header {
			t.Fatalf("got the header %+v", *h)
		}
		got = append(got, data...)
		return h != nil
	}, from, to)
	in.Release()
	piece := make([]byte, 1+len(payload)/7)
	until(t, func() bool {
		got = append(got, piece[:in.Read(piece)]...)
		return in.Rest() == 0 && out.Returned()
	}, from, to)
	if !bytes.Equal(got, payload) {
		t.Fatalf("a payload of %d bytes is damaged", len(payload))
	}
}

func TestFramesOfEverySizeArriveWhole(t *testing.T) {
	a, b := newPair(t)
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for step := range 300 {
		payload := make([]byte, 1+random.IntN(1<<random.IntN(17)))
		if step == 0 {
			payload = make([]byte, 9<<20+3) // more than a socket holds
		}
		_, _ = source.Read(payload)
		pass(t, a, b, payload, step%2 == 0)
	}
}

func TestRanksThatCallAtOnceShareOneConnection(t *testing.T) {
	for range 20 {
		a, b := newPair(t)
		b.peerAddresses = append(b.peerAddresses, b.peerAddresses...)
		a.Connect(1)
		b.Connect(0)
		pass(t, b, a, []byte("one way"), false)
		pass(t, a, b, []byte("and back"), false)
		until(t, func() bool { return a.Idle() && b.Idle() }, a, b)
		if len(a.open) != 1 || len(b.open) != 1 || len(a.failures)+len(b.failures) > 0 {
			t.Fatalf("%d and %d connections, %d failures", len(a.open), len(b.open), len(a.failures)+len(b.failures))
		}
	}
}

// wrongAddresses returns one that is silent, one that refuses, and one of the same rank of another job.
func wrongAddresses(t *testing.T) []netip.AddrPort {
	t.Helper()
	silent, err := Listen(Loopback)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(silent.Close)
	otherJob := newRank(t, 1, NewSecret(), time.Minute)
	closed, err := Listen(Loopback)
	if err != nil {
		t.Fatal(err)
	}
	closed.Close()
	return []netip.AddrPort{silent.Addresses[0], closed.Addresses[0], otherJob.listener.Addresses[0]}
}

func TestThePeerIsKnownByJobAndRank(t *testing.T) {
	a, b := newPair(t)
	a.peerAddresses = append(append(wrongAddresses(t), a.listener.Addresses...), a.peerAddresses...)
	pass(t, a, b, []byte("for rank 1 alone"), false)
}

func TestAFailedCallListsWhatWasTried(t *testing.T) {
	a := newRank(t, 0, NewSecret(), 500*time.Millisecond)
	a.peerAddresses = wrongAddresses(t)
	a.Connect(1)
	until(t, func() bool { return len(a.failures) > 0 })
	text := (<-a.failures).Error()
	for _, want := range append([]string{"rank 1 on host beta"}, a.peerAddresses[0].String(), a.peerAddresses[1].String(), a.peerAddresses[2].String()) {
		if !strings.Contains(text, want) {
			t.Errorf("%q does not name %s", text, want)
		}
	}
}

func TestStrangersChangeNothing(t *testing.T) {
	a, b := newPair(t)
	forged := new(bytes.Buffer)
	_ = send(forged, &hello{Magic: magic, From: 0, To: 1})
	forged.Write(make([]byte, 200))
	for i := range 2 * mostCallers {
		conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(b.listener.Addresses[0]))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		_, _ = conn.Write([][]byte{nil, nil, nil, magic[:], []byte("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"), forged.Bytes()}[i%6])
	}
	pass(t, a, b, []byte("the job goes on"), false)
	if len(b.open) != 1 || len(b.failures) > 0 {
		t.Errorf("%d connections, %d failures", len(b.open), len(b.failures))
	}
}

func TestAClosedConnectionNamesItsHost(t *testing.T) {
	a, b := newPair(t)
	pass(t, a, b, []byte("last words"), false)
	a.Close()
	until(t, func() bool { b.Stream(0).Peek(); return len(b.failures) > 0 }, b)
	if err := <-b.failures; !errors.Is(err, ErrClosed) || !strings.Contains(err.Error(), "alpha") {
		t.Errorf("got %v", err)
	}
}

func TestTheHandshakeHidesTheSecretAndCannotBeReplayed(t *testing.T) {
	secret := NewSecret()
	type tap struct {
		io.Reader
		io.Writer
	}
	var called, answered bytes.Buffer
	near, far := net.Pipe()
	_ = near.SetDeadline(time.Now().Add(20 * time.Second))
	_ = far.SetDeadline(time.Now().Add(20 * time.Second))
	var caller sync.WaitGroup
	caller.Go(func() { _, _ = secret.call(tap{near, io.MultiWriter(near, &called)}, 2, 1) })
	from, err := secret.answer(tap{far, io.MultiWriter(far, &answered)}, 1, 3)
	if err := errors.Join(err, send(far, true)); err != nil || from != 2 {
		t.Fatalf("rank %d called: %v", from, err)
	}
	caller.Wait()
	if bytes.Contains(called.Bytes(), secret[:8]) || bytes.Contains(answered.Bytes(), secret[:8]) {
		t.Error("the secret crossed the wire")
	}
	if _, err := secret.answer(tap{&called, io.Discard}, 1, 3); !errors.Is(err, errStranger) {
		t.Errorf("a replayed call gave %v", err)
	}
	if _, err := secret.call(tap{&answered, io.Discard}, 2, 1); !errors.Is(err, errStranger) {
		t.Errorf("a replayed answer gave %v", err)
	}
}

func TestInterfacesAreChosenByNameOrNetwork(t *testing.T) {
	address := netip.MustParseAddr
	cards := []card{{"lo", address("127.0.0.1")}, {"eth0", address("2001:db8::1")}, {"eth0", address("192.0.2.1")}, {"ib0", address("198.51.100.1")}}
	for selection, want := range map[string]string{
		"":                      "192.0.2.1 198.51.100.1 2001:db8::1",
		"ib0, eth0":             "198.51.100.1 2001:db8::1 192.0.2.1",
		"192.0.2.0/24,lo,wlan0": "192.0.2.1 127.0.0.1",
		"wlan0":                 "ib0 (198.51.100.1)",
		"192.0.2/24":            "is not a network",
	} {
		chosen, err := choose(cards, selection)
		var words []string
		for _, a := range chosen {
			words = append(words, a.String())
		}
		if got := strings.Join(words, " "); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %q, %v", selection, got, err)
		}
	}
}

func TestARankThatIsTurnedAwayCallsAgain(t *testing.T) {
	a, b := newPair(t)
	door, err := Listen(Loopback)
	if err != nil {
		t.Fatal(err)
	}
	defer door.Close()
	a.peerAddresses = door.Addresses
	go func() {
		for range 3 {
			if conn, err := door.sockets[0].Accept(); err == nil {
				_ = conn.Close()
			}
		}
		b.acceptAll(door.sockets[0])
	}()
	pass(t, a, b, []byte("at the fourth try"), false)
}
