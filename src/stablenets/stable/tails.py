"""The size of a stable law's power tail."""

import math

from numba.extending import register_jitable


@register_jitable
def _sine(alpha: float) -> float:
    """sin(πα/2), exactly 0 at α = 2."""
    return math.sin(math.pi / 2 * min(alpha, 2 - alpha))


def tail_constant(alpha: float) -> float:
    """C_α, with P(|S| > s) ~ C_α s^(−α) for S ~ St(α, 1)."""
    return 2 / math.pi * math.gamma(alpha) * _sine(alpha)


@register_jitable
def log_right_tail(alpha: float, beta: float) -> float:
    """log of C_α (1 + β) / 2, the right tail's part. In compiled code a light tail gives −inf."""
    return math.log((1 + beta) * _sine(alpha) / math.pi) + math.lgamma(alpha)
