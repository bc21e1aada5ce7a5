"""What the answers come to: labels, their direction, and attributes."""
