package pmi

import (
	"bytes"
	"fmt"
	"strings"
)

// A value is stored in pieces under "key.0", "key.1" and so on. Each piece
// starts with a mark that says whether another follows, and so is never empty.
const (
	morePieces = "M"
	lastPiece  = "L"
	pieceBytes = 381 // with the mark, at most 512 once encoded
	maxKey     = 56  // with the piece's number, at most 63
	maxValue   = 1 << 20
)

func pieceKey(key string, piece int) string { return fmt.Sprintf("%s.%d", key, piece) }

func checkKey(key string) error {
	forbidden := func(r rune) bool { return r <= ' ' || r > '~' || r == '=' || r == ';' }
	if key == "" || len(key) > maxKey || strings.HasPrefix(key, "PMI_") || strings.ContainsFunc(key, forbidden) {
		return fmt.Errorf("PMI key %q: want 1 to %d printable characters, without spaces, = or ; and not starting with PMI_", key, maxKey)
	}
	return nil
}

// Put publishes up to 1 MiB under a key of up to 56 characters. Keys are
// shared by the whole job, and each is written once.
func (c *Client) Put(key string, value []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.put(key, value)
}

func (c *Client) put(key string, value []byte) error {
	if err := checkKey(key); err != nil {
		return err
	}
	if len(value) > maxValue {
		return fmt.Errorf("PMI key %q: %d bytes are more than the limit of %d", key, len(value), maxValue)
	}
	if _, taken := c.written[key]; taken {
		return fmt.Errorf("PMI key %q is already written", key)
	}
	c.written[key] = bytes.Clone(value)
	if c.socket == nil {
		return nil
	}
	for piece, mark := 0, morePieces; mark == morePieces; piece++ {
		n := min(len(value), pieceBytes)
		if n == len(value) {
			mark = lastPiece
		}
		text := mark + encoding.EncodeToString(value[:n])
		if _, err := c.call("put_result", replyTimeout, "put", "kvsname", c.store, "key", pieceKey(key, piece), "value", text); err != nil {
			return fmt.Errorf("key %q: %w", key, err)
		}
		value = value[n:]
	}
	return nil
}

// Get returns the value that some rank put before the last Barrier.
func (c *Client) Get(key string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.get(key)
}

func (c *Client) get(key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	if value, own := c.written[key]; own {
		return bytes.Clone(value), nil
	}
	if c.socket == nil {
		return nil, fmt.Errorf("PMI key %q was never written", key)
	}
	var value []byte
	for piece := 0; ; piece++ {
		reply, err := c.call("get_result", replyTimeout, "get", "kvsname", c.store, "key", pieceKey(key, piece))
		if err != nil {
			return nil, fmt.Errorf("key %q: %w", key, err)
		}
		text := reply["value"]
		more, last := strings.HasPrefix(text, morePieces), strings.HasPrefix(text, lastPiece)
		if more || last {
			value, err = encoding.AppendDecode(value, []byte(text[1:]))
		}
		if err != nil || !more && !last {
			return nil, fmt.Errorf("PMI key %q has the damaged value %.80q", key, text)
		}
		if last {
			return value, nil
		}
	}
}
