"""Known signals, and simulated people who answer about them."""
