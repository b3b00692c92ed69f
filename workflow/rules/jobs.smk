# Each declared step becomes a Snakemake rule. What is out of date is decided by runs.plan: every
# real input is `ancient`, and the jobs that must run also depend on the rule out_of_date.


wildcard_constraints:
    **WILDCARDS,


for declared in STEPS:
    if DEPLOYED:

        rule:
            name:
                declared.name
            input:
                lambda wildcards, step=declared: inputs_of(step, wildcards),
            output:
                outputs_of(declared),
            log:
                str(OUT / declared.log),
            conda:
                str(ROOT / "envs/environment.yaml")
            threads: declared.threads
            resources:
                mem_mb=declared.mem_mb,
                runtime=declared.runtime,
            params:
                job=lambda wildcards, step=declared: job_of(step, wildcards),
            script:
                "../../scripts/in_environment.py"

    else:

        rule:
            name:
                declared.name
            input:
                lambda wildcards, step=declared: inputs_of(step, wildcards),
            output:
                outputs_of(declared),
            log:
                str(OUT / declared.log),
            threads: declared.threads
            resources:
                mem_mb=declared.mem_mb,
                runtime=declared.runtime,
            params:
                job=lambda wildcards, step=declared: job_of(step, wildcards),
            run:
                report_failure(execute_in_worker(replace(params.job, threads=threads)))


if session:

    rule out_of_date:
        input:
            str(session.submission.path),
        output:
            touch(str(session.submission.trigger)),
        localrule: True


workflow.localrules(*(step.name for step in STEPS if step.local))

if session and not workflow.output_settings.verbose:
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            dry = workflow.output_settings.dryrun
            handler.addFilter(DryRun(refusing()(session.announce)) if dry else Progress())


onstart:
    with refusing():
        session.start()


onsuccess:
    session.finish(succeeded=True)


onerror:
    session.finish(succeeded=False)
