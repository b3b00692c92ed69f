"""Kolmogorov–Smirnov checks. Each has a false-alarm rate of one in ten thousand."""

from scipy import stats

FALSE_ALARM = 1e-4


def same_law(first, second):
    return stats.ks_2samp(first, second, method="asymp").pvalue > FALSE_ALARM


def follows(sample, cdf):
    return stats.ks_1samp(sample, cdf, method="asymp").pvalue > FALSE_ALARM


def plausible_count(count, trials, probability):
    return stats.binomtest(int(count), trials, probability).pvalue > FALSE_ALARM
