"""The experiments that go beyond the paper. Each makes the rows of its tables for one α."""
