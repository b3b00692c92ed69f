"""Compute the limit's spectral measures for one α."""

from typing import TYPE_CHECKING

from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.seeds import stream
from stablenets.runs.inputs import load_inputs
from stablenets.runs.logs import log_to
from stablenets.runs.measures import write_measures

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
params = snakemake.params
layers = limit_layers(
    Architecture(params.alpha, max(params.depths), **params.architecture),
    load_inputs(params.inputs, params.rows),
    params.method,
    params.points,
    stream(params.seed, "recursion", params.alpha),
)
write_measures(snakemake.output.measures, {depth: layers[depth - 1] for depth in params.depths})
