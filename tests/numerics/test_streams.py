import numba
import numpy as np

from stablenets.numerics.lanes import store
from stablenets.numerics.streams import LANES, PURPOSES, next_bits, open_stream

MASK = 2**64 - 1
GAMMA = 0x9E3779B97F4A7C15


def split_mix(state):
    z = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB & MASK
    return z ^ (z >> 31)


def xoshiro(s, count):
    def rotated(x, by):
        return (x << by | x >> 64 - by) & MASK

    for _ in range(count):
        yield rotated(s[0] + s[3] & MASK, 23) + s[0] & MASK
        shifted = s[1] << 17 & MASK
        for target, source in (2, 0), (3, 1), (1, 2), (0, 3):
            s[target] ^= s[source]
        s[2] ^= shifted
        s[3] = rotated(s[3], 45)


@numba.njit
def words(key, index, purpose, count):
    out = np.empty((count, LANES), np.uint64)
    stream = open_stream(key, index, purpose)
    for row in range(count):
        bits, stream = next_bits(stream)
        store(out, row * LANES, bits)
    return out


def test_the_scalar_references_give_the_published_outputs():
    assert split_mix(GAMMA) == 0xE220A8397B1DCDAF
    assert list(xoshiro([1, 2, 3, 4], 4)) == [
        41943041,
        58720359,
        3588806011781223,
        3591011842654386,
    ]


def test_each_lane_is_its_own_xoshiro256_plus_plus():
    key, index, purpose = [3, 2**63 + 5, 7, 11], 10**9, 21
    found = words(np.array(key, np.uint64), index, purpose, 50)
    for lane in range(LANES):
        step = ((index * PURPOSES + purpose) * LANES + lane) * GAMMA
        state = [split_mix(part + step & MASK) for part in key]
        assert found[:, lane].tolist() == list(xoshiro(state, 50))
