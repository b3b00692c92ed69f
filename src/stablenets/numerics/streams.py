"""Random bits for compiled code: eight xoshiro256++ generators side by side.

The generator is Blackman and Vigna's (2021), seeded through SplitMix64 as they advise. A stream is
named by a 256-bit key, an index and a purpose, so no draw depends on threads, batches or shards.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Seed, generator
from stablenets.numerics.compiling import inlined
from stablenets.numerics.lanes import lane_numbers, repeated, viewed

LANES = 8
PURPOSES = 1 << 12  # streams per index

Key = NDArray[np.uint64]

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIX_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_MIX_SECOND = np.uint64(0x94D049BB133111EB)


def draw_key(rng: Seed) -> Key:
    return generator(rng).integers(2**64, size=4, dtype=np.uint64)


@inlined
def _split_mix(z: Any) -> Any:
    z = (z ^ (z >> 30)) * _MIX_FIRST
    z = (z ^ (z >> 27)) * _MIX_SECOND
    return z ^ (z >> 31)


@inlined
def open_stream(key: Key, index: int, purpose: int) -> Any:
    start = repeated(np.uint64((index * PURPOSES + purpose) * LANES), LANES)
    steps = (start + lane_numbers(start)) * _GOLDEN_GAMMA
    return (
        _split_mix(steps + key[0]),
        _split_mix(steps + key[1]),
        _split_mix(steps + key[2]),
        _split_mix(steps + key[3]),
    )


@inlined
def next_bits(stream: Any) -> Any:
    """Eight 64-bit words, and the stream after them."""
    a, b, c, d = stream
    total = a + d
    bits = ((total << 23) | (total >> 41)) + a
    c, d = c ^ a, d ^ b
    return bits, (a ^ d, b ^ c, c ^ (b << 17), (d << 45) | (d >> 19))


@inlined
def next_uniform(stream: Any) -> Any:
    """Eight uniforms strictly inside (0, 1), and the stream after them."""
    bits, stream = next_bits(stream)
    return viewed((bits >> 12) | (1023 << 52), np.float64) - (1 - 2.0**-53), stream
