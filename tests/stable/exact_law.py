"""The standard stable law in mpmath, three ways, sharing nothing with the package."""

from itertools import pairwise

import mpmath as mp
import numpy as np

GAUSS = list(zip(*np.polynomial.legendre.leggauss(12), strict=True))
REACH = 150  # of the logit of the angle


def _s1_point(x, alpha, beta, parameterization):
    x, alpha, beta = mp.mpf(float(x)), mp.mpf(float(alpha)), mp.mpf(float(beta))
    if parameterization == "S0" and alpha != 1:
        x += beta * mp.sinpi(alpha / 2) / mp.cospi(alpha / 2)
    return x, alpha, beta


def _textbook(x, alpha, beta):
    """Nolan's (1997) form: the least angle, log g, and the factor of the density."""
    if alpha == 1:

        def log_g_at_one(theta):
            arm = mp.pi / 2 + beta * theta
            power = (arm * mp.tan(theta) - mp.pi * x / 2) / beta
            return power + mp.log(2 / mp.pi * arm / mp.cos(theta))

        return -mp.pi / 2, log_g_at_one, 1 / (2 * beta)
    skew = mp.atan(beta * mp.tan(mp.pi * alpha / 2))
    constant = (alpha * mp.log(x) + mp.log(mp.cos(skew))) / (alpha - 1)

    def log_g(theta):
        cos = mp.cos(theta)
        power = alpha / (alpha - 1) * mp.log(cos / mp.sin(skew + alpha * theta))
        return constant + power + mp.log(mp.cos(skew + (alpha - 1) * theta) / cos)

    return -skew / alpha, log_g, alpha / (mp.pi * abs(alpha - 1) * x)


def _gauss(f, a, b):
    return sum(f((a + b) / 2 + (b - a) / 2 * node) * weight for node, weight in GAUSS) * (b - a) / 2


def _adaptive(f, edges):
    pending = [(a, b, _gauss(f, a, b)) for a, b in pairwise(edges)]
    total, size = 0, sum(whole for _, _, whole in pending)
    while pending:
        a, b, whole = pending.pop()
        if all(whole < 1e-18 * size):
            continue
        middle = (a + b) / 2
        left, right = _gauss(f, a, middle), _gauss(f, middle, b)
        if all(abs(left + right - whole) <= 1e-13 * np.maximum(size, left + right)):
            total = total + left + right
        else:
            pending += [(a, middle, left), (middle, b, right)]
    return total


def by_zolotarev(x, alpha, beta, parameterization="S1"):
    """pdf, cdf and sf to about 14 digits, for 1e-40 < |x| < 1e15, unless α = 1 and β = 0."""
    with mp.workdps(130):
        x, alpha, beta = _s1_point(x, alpha, beta, parameterization)
        mirrored = (beta if alpha == 1 else x) < 0
        x, beta = (-x, -beta) if mirrored else (x, beta)
        if alpha < 1 and beta == -1:
            return (mp.mpf(0), 0, 1) if mirrored else (mp.mpf(0), 1, 0)
        start, log_g, factor = _textbook(x, alpha, beta)
        length, rising = mp.pi / 2 - start, 1 if alpha <= 1 else -1

        def angle(t):
            return start + length / (1 + mp.exp(-rising * t))

        def g(t):
            return mp.exp(min(max(log_g(angle(t)), -3000), 3000))

        least, low, high = g(-REACH), mp.mpf(-REACH), mp.mpf(REACH)
        if least > 1e60:
            raise OverflowError("too deep in a light tail")
        while high - low > 0.5 or g(high) - least > 2 or g(low) - least < 0.5:
            middle = (low + high) / 2
            low, high = (middle, high) if g(middle) < least + 1 else (low, middle)
        reaches = [(high - low) * 2**k for k in range(int(mp.log(300 / (high - low), 2)) + 2)]
        edges = {min(max(low + sign * r, -REACH), REACH) for r in reaches for sign in (-1, 1)}

        def integrands(t):
            value, speed = g(t), length / (2 + 2 * mp.cosh(t))
            kept = mp.exp(least - value) if value - least < 1000 else 0
            lost = -mp.expm1(-value) if value < 1000 else 1
            return np.array([value * kept, kept, lost]) * speed

        density, kept, lost = _adaptive(integrands, sorted(edges))
        density, kept = density * mp.exp(-least), kept * mp.exp(-least)
        within, beyond = (kept, lost) if alpha <= 1 else (lost, kept)
        other_side = 0 if alpha <= 1 and (beta == 1 or alpha == 1) else mp.pi - length
        before, beyond = (other_side + within) / mp.pi, beyond / mp.pi
        return (factor * density, *((beyond, before) if mirrored else (before, beyond)))


def by_series(x, alpha, beta, terms, digits=60):
    """The S1 density: in powers of x for α > 1, and of |x|^−α for α < 1."""
    with mp.workdps(digits):
        x, alpha, beta = _s1_point(x, alpha, beta, "S1")
        x, beta = abs(x), beta * mp.sign(x) if x else beta
        c = 1 - 1j * beta * mp.tan(mp.pi * alpha / 2)
        if alpha > 1:
            parts = (
                (-1j * x) ** k * mp.gamma((k + 1) / alpha) / c ** ((k + 1) / alpha) / alpha
                for k in range(terms)
            )
        else:
            parts = (
                (-c) ** k * mp.gamma(k * alpha + 1) / (1j * x) ** (k * alpha + 1)
                for k in range(terms)
            )
        return sum(part.real / mp.factorial(k) for k, part in enumerate(parts)) / mp.pi


def by_fourier(x, alpha, beta):
    """The S0 density from its definition, the characteristic function; for moderate x and α."""
    with mp.workdps(35):
        x, alpha, beta = mp.mpf(x), mp.mpf(alpha), mp.mpf(beta)
        tangent = mp.tan(mp.pi * alpha / 2)

        @mp.workdps(35)
        def wave(t):
            twist = 2 / mp.pi * t * mp.log(t) if alpha == 1 else tangent * (t - t**alpha)
            return mp.exp(-(t**alpha)) * mp.cos(x * t + beta * twist)

        with mp.workdps(15):
            return mp.quad(wave, [0, 1, 3, 6, 10, 15, 22, 30, 45]) / mp.pi
