package kernel

// Pause tells the CPU that the caller is spinning.
func Pause()

// Fence orders all earlier loads and stores before all later ones.
func Fence()
