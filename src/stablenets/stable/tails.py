"""The size of a stable law's power tail."""

import math


def tail_constant(alpha: float) -> float:
    """C_α, with P(|S| > s) ~ C_α s^(−α) for S ~ St(α, 1)."""
    return 2 / math.pi * math.gamma(alpha) * math.sin(math.pi * min(alpha, 2 - alpha) / 2)
