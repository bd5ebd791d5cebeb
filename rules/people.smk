rule human_means:
    """Average people's responses."""
    input:
        inputs("human_means"),
    output:
        outputs("human_means"),
    log:
        LOGS / "human_means.log",
    localrule: True
    shell:
        job("human_means")


if plan.settings.human.subject:

    rule human_fits:
        """Regress people's trials on each measure, in R."""
        input:
            inputs("human_fits"),
        output:
            outputs("human_fits"),
        log:
            LOGS / "statistics/human_fits.log",
        resources:
            mem_mb=growing(6000),
            runtime=growing(120),
        shell:
            job("human_fits")
