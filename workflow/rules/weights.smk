"""Figures 2 and 3: stable fits of trained weights."""

FIGURE2_FILES = []
FIGURE3_FILES = []
MODEL_RECORDS = []
