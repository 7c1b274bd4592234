package mem

// confine leaves the thread to the scheduler: macOS has no affinity masks.
func confine(...int) error { return nil }

const canPin = false
