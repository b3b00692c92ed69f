"""The record and the summary of a run. They are no jobs, so a finished run stays finished."""

from stablenets.runs.record import write_record
from stablenets.runs.summary import closing_summary, result_dates

DATES_BEFORE = {}


onstart:
    DATES_BEFORE.update(result_dates(OUT))


onsuccess:
    write_record(settings, ROOT, MODEL_RECORDS)
    print(closing_summary(OUT, DATES_BEFORE, MODEL_RECORDS), file=sys.stderr)
