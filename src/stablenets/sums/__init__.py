"""The kernel: sums of vectors with heavy-tailed weights."""
