package harness

// Untimed runs a part of a step whose time does not count. About one clock reading still does.
func (b *B) Untimed(part func()) {
	paused := b.now()
	part()
	b.started += b.now() - paused
}
