package mem

// confine leaves the thread to the scheduler: macOS has no affinity masks.
func confine(...int) error { return nil }

func populate([]byte) {}

const canPin = false
