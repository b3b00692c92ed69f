"""Markov chains on the series of hidden units that makes up an output of the limit."""
