"""Figures. They take finished arrays and tables, and compute no statistics."""
