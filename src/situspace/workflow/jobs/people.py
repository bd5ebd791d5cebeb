"""These jobs average people's responses, and regress their trials on the measures."""

import pandas as pd

from situspace.analysis.fit_files import tables_identity
from situspace.analysis.human_fits import Regressions
from situspace.analysis.r_bridge import r_versions
from situspace.experiment.human_data import read_human_data
from situspace.io.files import spreadsheet_safe, write_text
from situspace.store.stamps import Record
from situspace.workflow.job import Job
from situspace.workflow.jobs.fits import write_fit


def human_means(job: Job) -> None:
    """Write each response's `mean` for each value of the keys, and what each rule removed."""
    assert job.settings.human
    data = read_human_data(job.settings.human, job.study.items, [])  # the study has its notes
    keys = [*(data.keys[key] for key in data.keys), data.critical]
    grouped = data.responses.rename_axis(columns="response").groupby(keys, sort=False)
    means = grouped.mean().stack().to_frame("mean").assign(rows=grouped.count().stack())
    job.write("human_rows", data.counts)
    job.write("human_means", means.dropna().reset_index())


def human_fits(job: Job) -> None:
    human, rows, states = job.settings.human, job.read("measures"), job.study.state_measures
    assert human
    regressions = Regressions(data := read_human_data(human, job.study.items, []), human)
    options = human.model_dump(exclude={"file", "source"}), [*data.responses], states
    identity = tables_identity("human_fits", [regressions.joined, rows], options)

    def fit() -> Record:
        slopes, means = (table.to_dict("list") for table in regressions.fit(rows, states))
        script = regressions.script()
        return {"slopes": slopes, "means": means, "script": script, "versions": r_versions()}

    content = write_fit(job, identity, fit, __name__)
    regressions.predictors(rows, states)  # which joins them to the trials, if R has not run
    joined = regressions.joined.reset_index(names="row")
    for name in joined.select_dtypes(exclude="number"):
        joined[name] = joined[name].astype("str").map(spreadsheet_safe)
    write_text(job.files["human_trials.csv"], joined.to_csv(index=False, lineterminator="\n"))
    write_text(job.files["human_fits.R"], content["script"])
    job.write("human_fitted", pd.DataFrame(content["means"]))
    job.write("human_fits", pd.DataFrame(content["slopes"]), versions=content["versions"])
