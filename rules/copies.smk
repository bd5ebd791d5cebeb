# Each result above has a readable name: its path within its stage's folder, under RUN or REPORT.
# That name does not show the settings, so these rules have one more input. It is a notice, which
# is newer than the copy exactly if the copy is not that of the current result.
launch.name_results(file for rule in workflow.rules for file in rule.output)
launch.name_results([*SPACES, *plan.embeddings.values(), *flatten(FITS.values())])
launch.name_results(
    file for name in ITEMS if not launch.items[name].lacking for file in ITEMS[name]
)
READABLE = launch.one_of([*plan.results, study.paths.config])
MODEL_FILE = rf"{re.escape(str(RUN))}/models/[^/]+/(checkpoint\.pt|(history|scores)\.parquet)"


rule copy_result:
    """Copy a result that is wanted by its readable name, as a target or by a rule of your own."""
    input:
        launch.original,
    output:
        "{file}",
    log:
        LOGS / "copies/{file}.log",
    wildcard_constraints:
        file=f"{READABLE}|{MODEL_FILE}",
    localrule: True
    shell:
        job("copying.result")


rule copy_everything:
    """Copy all that has been made, in one job, once the results of a named target are there."""
    input:
        launch.target_inputs,
    output:
        touch(STAGES / "{target}.done"),
    log:
        LOGS / "copies/{target}.log",
    priority: 1
    localrule: True
    shell:
        job("copying.everything")
