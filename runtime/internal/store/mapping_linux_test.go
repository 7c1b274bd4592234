package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/sys"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// prepared returns a transfer of every second piece of a cached file of ones, over many windows.
func prepared(t *testing.T, piece int, write bool) (*Store, *Transfer) {
	t.Helper()
	size, path := 64*sys.PageSize, filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, bytes.Repeat([]byte{1}, size), 0o600))
	s, err := Open(path, os.O_RDWR, true)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	s.Kind, s.mapping.windowBytes = Local, 2*sys.PageSize
	view, err := NewView(0, 1, shape.Resized(2*piece, shape.Contiguous(piece, nil)))
	check(t, err)
	transfer := &Transfer{View: view, Len: size / 2, Memory: shape.Buffer{Data: bytes.Repeat([]byte{2}, size/2)}, Write: write}
	if gain, err := s.Prepare(transfer, 1); gain != Resident || err != nil {
		t.Fatalf("gain %v, %v", gain, err)
	}
	return s, transfer
}

func expectPieces(t *testing.T, s *Store, transfer *Transfer, piece int) {
	t.Helper()
	got, err := os.ReadFile(s.file.Name())
	check(t, err)
	for i := range transfer.Bounds().End {
		if written := i/piece%2 == 0; written != (got[i] == 2) {
			t.Fatalf("byte %d is %d", i, got[i])
		}
	}
}

func TestMappedWritesSetTheTimeAndKeepFewWindows(t *testing.T) {
	s, transfer := prepared(t, 64, true)
	s.mapping.drop()
	for _, s.mapping.windowBytes = range []int{windowBytes, windowBytes, 2 * sys.PageSize} {
		past := time.Now().Add(-time.Hour)
		check(t, os.Chtimes(s.file.Name(), past, past))
		if s.mapping.windowBytes != windowBytes {
			s.mapping.drop()
		}
		mapped, err := s.Move(transfer, Resident)
		check(t, err)
		info, err := s.file.Stat()
		check(t, err)
		if !mapped || !info.ModTime().After(past.Add(time.Minute)) || len(s.mapping.windows) > maxWindows {
			t.Errorf("mapped %v, modified %v, %d windows", mapped, info.ModTime(), len(s.mapping.windows))
		}
	}
	expectPieces(t, s, transfer, 64)
}

func TestTruncationUnderAMappingIsNoSignal(t *testing.T) {
	for _, piece := range []int{1, 64, 2048} { // these fault in different copy loops
		for _, lost := range []int{40 * sys.PageSize, piece + 1} { // the second stays within the last page
			for _, write := range []bool{false, true} {
				s, transfer := prepared(t, piece, write)
				check(t, os.Truncate(s.file.Name(), int64(64*sys.PageSize-lost)))
				mapped, err := s.Move(transfer, Resident)
				if mapped || write && err != nil || !write && !errors.Is(err, ErrShrunk) {
					t.Fatalf("piece %d, lost %d, write %v: mapped %v, %v", piece, lost, write, mapped, err)
				}
				if write {
					expectPieces(t, s, transfer, piece)
				}
			}
		}
	}
}

func TestWhatIsNotMapped(t *testing.T) {
	for name, change := range map[string]func(*Store){
		"a network": func(s *Store) { s.Kind = Network },
		"a hint":    func(s *Store) { s.mapping.off = true },
		"new data":  func(s *Store) { check(t, s.Truncate(0)) },
		"uncached":  func(s *Store) { check(t, errors.Join(s.Truncate(0), s.Truncate(1<<30))) },
	} {
		s, transfer := prepared(t, 2048, true)
		change(s)
		if gain, err := s.Prepare(transfer, 1); gain != NoGain || err != nil {
			t.Errorf("%s: gain %v, %v", name, gain, err)
		}
	}
}
