"""The data sets of the prediction benchmarks, each as splits of (x, y, new x, new y)."""

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import KFold, StratifiedKFold

from stablenets.numerics.sources import PIPELINE

STANDARD = ("yacht", "energy", "concrete")
CLASSES = ("breast_cancer", "wine", "digits")
# No default was chosen by looking at the sets below.
OTHERS = (
    "diabetes",
    "friedman1",
    "friedman2",
    "friedman3",
    "arm",
    "outliers",
    "quakes",
    "wage",
    "mcycle",
    "meats",
    "cars",
    "ozone",
    "salaries",
    "homes",
)
OTHER_CLASSES = ("biopsy", "juice", "penguins")

# Sets of R's packages, which the peers' environment has: package, name, target, features.
R_SETS = {
    "quakes": ("datasets", "quakes", "mag", "lat|long|depth|stations"),
    "wage": ("ISLR", "Wage", "logwage", "year|age|maritl|education|jobclass|health|health_ins"),
    "mcycle": ("MASS", "mcycle", "accel", "times"),
    "meats": ("modeldata", "meats", "fat", r"x_\d+"),
    "cars": ("ISLR", "Auto", "mpg", "cylinders|displacement|horsepower|weight|acceleration|year"),
    "ozone": ("datasets", "airquality", "Ozone", "Solar.R|Wind|Temp|Month|Day"),
    "salaries": ("ISLR", "Hitters", "Salary", "C?(AtBat|Hits|HmRun|Runs|RBI|Walks)|Years|Division"),
    "homes": ("modeldata", "Sacramento", "price", "beds|baths|sqft|type|latitude|longitude"),
    "biopsy": ("MASS", "biopsy", "class", r"V\d"),
    "juice": ("ISLR", "OJ", "Purchase", "Week.*|Price..|Disc..|Special..|LoyalCH|STORE"),
    "penguins": ("palmerpenguins", "penguins", "sex", "species|.*_mm|body_mass_g"),
}


def jumps(rows, rng):
    x = rng.uniform(-0.5, 0.5, (rows, 10))
    sums = np.column_stack([x[:, 0], x[:, 1:9:2] + x[:, 2:9:2], x[:, 9]])
    return x, np.sign(sums) @ [6, 8, 6, 6, 6, 6] + 0.5 * rng.standard_normal(rows)


def arm(rows, rng):
    """How far a jointed arm reaches, which is smooth in its six angles."""
    x = rng.uniform(-1, 1, (rows, 6))
    return x, np.abs(np.exp(1j * x.cumsum(axis=1)).sum(axis=1) - 2j) + 0.1 * rng.standard_normal(
        rows
    )


def corner(rows, rng):
    """One where three conditions all hold, and else zero: a threshold of thresholds."""
    x = rng.uniform(-1, 1, (rows, 5))
    inside = (x[:, 0] > -0.5) & (x[:, 1] + x[:, 2] < 0.5) & (x[:, 3] < 0.4)
    return x, inside + 0.1 * rng.standard_normal(rows)


def _drawn(name, seed):
    rng = np.random.default_rng(seed)
    if name in ("jumps", "arm", "corner"):
        x, y = globals()[name](600, rng)
    elif name == "outliers":  # one training target in twenty is wrong
        x, y = datasets.make_friedman1(600, noise=1, random_state=seed)
        y[:15] += 30 * rng.standard_normal(15)
    else:
        noise = {"friedman1": 1, "friedman2": 125, "friedman3": 0.1}[name]
        x, y = getattr(datasets, f"make_{name}")(600, noise=noise, random_state=seed)
    return x[:300], y[:300], x[300:], y[300:]


def splits(name, read_r_set=None):
    """The literature's 20 splits, five draws of a synthetic set, or else five folds."""
    if name in STANDARD:
        table, rng = (
            pd.read_csv(PIPELINE / f"resources/{name}.csv").to_numpy(),
            np.random.RandomState(1),
        )
        x, y, count = table[:, :-1], table[:, -1], len(table)
        parts = [
            np.split(rng.choice(count, count, replace=False), [round(0.9 * count)])
            for _ in range(20)
        ]
    else:
        if name in R_SETS:
            package, item, target, features = R_SETS[name]
            table = read_r_set(package, item).dropna()[:1_000]
            x = pd.get_dummies(table.filter(regex=f"^({features})$")).to_numpy(float)
            y = (
                table[target].factorize(sort=True)[0]
                if name in OTHER_CLASSES
                else table[target].to_numpy()
            )
        elif name in (*CLASSES, "diabetes"):
            x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        else:
            return [_drawn(name, seed) for seed in range(5)]
        folds = StratifiedKFold if name in CLASSES + OTHER_CLASSES else KFold
        parts = folds(5, shuffle=True, random_state=0).split(x, y)
    return [(x[train], y[train], x[test], y[test]) for train, test in parts]
