"""Long loops in short compiled calls. Python can act on Ctrl-C only between them."""

from collections.abc import Iterator


def batches(length: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` items that cover `length` of them."""
    return (slice(start, min(start + size, length)) for start in range(0, length, size))
