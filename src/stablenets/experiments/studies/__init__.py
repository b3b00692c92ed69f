"""The experiments that go beyond the paper. Each yields the rows of a table, for one α."""
