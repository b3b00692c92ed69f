"""What surrounds a run: its config, seeds, files, logs, record and verification."""
