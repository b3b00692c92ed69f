"""Trained models: fetching, reading and fitting their tensors."""
