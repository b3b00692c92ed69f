"""The limit at α = 2, a Gaussian process, from its exact covariance."""
