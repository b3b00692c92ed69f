"""The scalar α-stable law."""
