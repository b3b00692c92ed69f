# The configured models, and what the rules need to know about them.

from dataclasses import asdict
from functools import cache

from stablenets.checkpoints.folders import weight_files
from stablenets.checkpoints.models import model_named, parse_models
from stablenets.runs.files import read_json

MODELS = parse_models(settings["models"])
MODEL_OF = {model.slug: model for model in MODELS}
MODEL_RECORDS = [f"{OUT}/models/{slug}/source.json" for slug in MODEL_OF]
# A target lists these itself: Snakemake would not remake them for figures that are up to date.
MODEL_CHECKS = [*MODEL_RECORDS, f"{OUT}/data/available_models.json"]


def local_files(slug):
    """The name, size and date of a local model's files. A bad path stops the run before any job."""
    model = MODEL_OF[slug]
    try:
        files = weight_files(model.source) if model.local else []
    except (OSError, ValueError) as error:
        sys.exit(f"Config error: models: {error}")
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


@cache
def fetch_attempt(slug):
    """A number that rises, and so reruns the fetch, when a missing model comes within reach."""
    counter = Path(f"{OUT}/logs/fetch_model/{slug}.attempt")
    record = Path(f"{OUT}/models/{slug}/source.json")
    attempt = read_json(counter) if counter.exists() else 1
    if record.exists() and read_json(record)["missing"] and not MODEL_OF[slug].local:
        from stablenets.checkpoints.hub import within_reach

        return attempt + within_reach(MODEL_OF[slug])
    return attempt


def of_figure3_model(file):
    """An input function, so that only the targets that need the model look it up."""
    return (
        lambda wildcards: f"{OUT}/models/{model_named(MODELS, settings['figure3_model']).slug}/{file}"
    )
