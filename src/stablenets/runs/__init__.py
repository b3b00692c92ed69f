"""What surrounds a run: its config, its jobs, their files and provenance, and verification."""
