"""Independent random streams from the one seed of a run."""

import hashlib

import numpy as np


def stream(seed: int, *labels: str | int | float) -> np.random.Generator:
    """The stream named by `labels`, such as ("network", alpha). Nothing else affects it."""
    name = repr([label if isinstance(label, str) else float(label) for label in labels])
    return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(name.encode()).digest())])
