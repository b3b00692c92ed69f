"""Times one peer, inside the peers' environment: `peer_worker.py PEER WORK IN.npz OUT.npz`."""

import sys

import numpy as np
from timing import best_time


def levy_stable_work(work, x, laws):
    import levy

    return lambda _: np.array([levy.fit(x).params.alpha])  # the only work that it is timed on


def levy_stable_jax_work(work, x, laws):
    import jax

    jax.config.update("jax_enable_x64", True)
    import levy_stable_jax
    from levy_stable_jax.estimation import fit_ll

    points = jax.numpy.asarray(x)
    if work == "fit":
        return lambda _: np.asarray(fit_ll(points, levy_stable_jax.Params.N0))[:1]
    function = jax.jit(getattr(levy_stable_jax, work))
    return lambda repeat: function(points, *laws[repeat].tolist()).block_until_ready()


def main(peer, work, source, target):
    given = np.load(source)
    build = {"levy-stable": levy_stable_work, "levy-stable-jax": levy_stable_jax_work}[peer]
    run = build(work, given["x"], given["laws"])
    run(0)  # loads tables and compiles
    seconds, result = best_time(run, len(given["laws"]))
    np.savez(target, seconds=seconds, result=np.asarray(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
