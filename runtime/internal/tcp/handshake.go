package tcp

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
)

// Secret is what the ranks of one job know, and nobody else.
type Secret [32]byte

// NewSecret returns a random secret.
func NewSecret() (secret Secret) {
	_, _ = rand.Read(secret[:]) // it never fails
	return secret
}

// The handshake is four messages of fixed size:
//
//	caller:   hello, with a random number
//	listener: a random number, and its proof
//	caller:   its proof
//	listener: whether this connection is the one to use
//
// A proof is a keyed hash of the role, the hello and both numbers. It shows knowledge of the
// secret, is good for this connection and these two ranks alone, and gives nothing away.
type hello struct {
	Magic    [8]byte
	From, To uint32
	Nonce    [16]byte
}

var magic = [8]byte{'g', 'o', 'b', 'e', 'n', 'c', 'h', 1}

type challenge struct {
	Nonce [16]byte
	Proof proof
}

type proof [sha256.Size]byte

const callerRole, listenerRole = "caller", "listener"

var errStranger = errors.New("what answers there is not that rank of this job")

func (s *Secret) prove(role string, h *hello, nonce [16]byte) proof {
	mac := hmac.New(sha256.New, s[:])
	_ = send(mac, h) // a hash takes every write
	mac.Write(nonce[:])
	mac.Write([]byte(role))
	return proof(mac.Sum(nil))
}

func (p proof) equals(other proof) bool { return hmac.Equal(p[:], other[:]) }

func send(w io.Writer, message any) error    { return binary.Write(w, binary.LittleEndian, message) }
func receive(r io.Reader, message any) error { return binary.Read(r, binary.LittleEndian, message) }

// call is the caller's side. It reports whether the listener takes the connection.
func (s *Secret) call(conn io.ReadWriter, from, to int) (taken bool, err error) {
	h := hello{Magic: magic, From: uint32(from), To: uint32(to)}
	_, _ = rand.Read(h.Nonce[:]) // it never fails
	if err := send(conn, &h); err != nil {
		return false, err
	}
	var c challenge
	if err := receive(conn, &c); err != nil {
		return false, err
	}
	if !c.Proof.equals(s.prove(listenerRole, &h, c.Nonce)) {
		return false, errStranger
	}
	if err := send(conn, s.prove(callerRole, &h, c.Nonce)); err != nil {
		return false, err
	}
	err = receive(conn, &taken)
	return taken, err
}

// answer is the listener's side, up to its verdict. It returns the caller's rank.
func (s *Secret) answer(conn io.ReadWriter, rank, ranks int) (from int, err error) {
	var h hello
	if err := receive(conn, &h); err != nil {
		return 0, err
	}
	if h.Magic != magic || int(h.To) != rank || int(h.From) >= ranks || h.From == h.To {
		// A challenge without a proof tells a rank at once that it has the wrong address.
		return 0, errors.Join(errStranger, send(conn, &challenge{}))
	}
	var c challenge
	_, _ = rand.Read(c.Nonce[:]) // it never fails
	c.Proof = s.prove(listenerRole, &h, c.Nonce)
	if err := send(conn, &c); err != nil {
		return 0, err
	}
	var p proof
	if err := receive(conn, &p); err != nil {
		return 0, err
	}
	if !p.equals(s.prove(callerRole, &h, c.Nonce)) {
		return 0, errStranger
	}
	return int(h.From), nil
}
