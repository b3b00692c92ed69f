# The record and the summary of a run. They are no jobs, so a finished run stays finished.

from urllib.parse import quote

from stablenets.runs.record import changed_settings, write_record
from stablenets.runs.closing import closing_summary, result_dates

DATES_BEFORE = {}

# Snakemake notices a changed setting only through its notes in .snakemake/. This mark lives and
# dies with them. Without it, old results would pass for those of the new settings.
TRACKED = Path(".snakemake/stablenets") / quote(OUT, safe="")[-200:]
if workflow.is_main_process and not TRACKED.exists():
    if changed := changed_settings(settings):
        sys.exit(
            f"Config error: {', '.join(changed)} changed, but {OUT} was not made from this "
            "folder's .snakemake/, so its stale files cannot be told apart. "
            "Choose another outdir, or move this one away."
        )


onstart:
    if not Path(OUT, "run.json").exists():
        TRACKED.parent.mkdir(exist_ok=True)
        TRACKED.touch()
    DATES_BEFORE.update(result_dates(OUT))
    Path(OUT).mkdir(parents=True, exist_ok=True)
    write_record(settings, ROOT, MODEL_RECORDS, finished=False)


onsuccess:
    write_record(settings, ROOT, MODEL_RECORDS, finished=True)
    print(closing_summary(OUT, DATES_BEFORE, MODEL_RECORDS), file=sys.stderr)
