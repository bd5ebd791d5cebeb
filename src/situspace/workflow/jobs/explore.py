"""This job writes the explorer."""

from situspace.io.files import write_text
from situspace.report.explorer.content import ShownModel, explorer_content
from situspace.report.explorer.page import render_explorer, usual_models
from situspace.training.checkpoint import load_checkpoint
from situspace.workflow.job import Job


def explorer(job: Job) -> None:
    checkpoints, models = job.of_models("checkpoint.pt"), []
    for trial in usual_models(job.plan.trials[model] for model in job.plan.models):
        network = load_checkpoint(checkpoints[str(trial)], [trial.structure.module])
        models.append(ShownModel(trial, network, job.spaces[trial.space_index]))
    tables = job.read("sentences"), job.read("competitors")
    content = explorer_content(job.study, job.world, job.distribution, *tables, models)
    write_text(job.outputs[0], render_explorer(job.settings, *content))
