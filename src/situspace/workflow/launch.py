"""This joins a study's plan to a running Snakemake, and gives the rules their helpers."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.utils import available_cpu_count

from situspace.errors import SituspaceError, raise_all
from situspace.io.digests import digest
from situspace.io.files import write_text
from situspace.report.catalogue import catalogue
from situspace.report.explorer.page import NO_MODELS, usual_models
from situspace.study.archiving import open_destination
from situspace.study.config import load_study
from situspace.study.identities import Identities
from situspace.study.stored_run import open_stored_run, require_own_folder
from situspace.study.upgrades import upgrade_stops
from situspace.workflow import copies, server, slurm
from situspace.workflow.arguments import command_line_config
from situspace.workflow.display import Display
from situspace.workflow.job import put_in_force, read_plan
from situspace.workflow.language_models import require_language_models
from situspace.workflow.planning import make_plan


@contextmanager
def _stopping_at_faults() -> Iterator[None]:
    """End Snakemake with the message alone, since it shows any exception with a traceback."""
    try:
        yield
    except (SituspaceError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(1)


class Launch:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow, self.is_module = workflow, not workflow.modifier.is_main_snakefile()
        # A cluster job reads the Snakefile again, and finds the plan by this variable.
        self._variable = "SITUSPACE_PLAN"
        self._variable += f"_{digest(str(config.get('study')))}" if self.is_module else ""
        self._is_main = workflow.is_main_process or self._variable not in os.environ
        with _stopping_at_faults():
            if self._is_main:
                self._make_plan(config)
            else:
                self.plan = read_plan(Path(os.environ[self._variable]))
        self.items = catalogue(self.plan.study)
        self.targets: dict[str, list[Any]] = {}  # the results that each name stands for

    def _make_plan(self, config: Mapping[str, Any]) -> None:
        workflow = self._workflow
        if workflow.modifier.path_modifier.prefix:
            raise SituspaceError("a `prefix` cannot move this module's files; `study` names them")
        given = [*workflow.overwrite_configfiles], workflow.config_settings.config
        files, overrides = command_line_config(*given)
        declared = [Path(file) for file in workflow.configfiles[len(given[0]) :]]  # `configfile:`
        study = load_study(*(([], config) if self.is_module else ([*declared, *files], overrides)))
        self._known, self._last = Identities(study), open_stored_run(study.paths)
        require_own_folder(study, self._last)
        raise_all(upgrade_stops(study, self._last))
        self.plan = make_plan(study, self._known)
        require_language_models(self.plan, self._last, self._known.language)

    def open(self) -> None:
        """Hand the plan to the jobs. Call this once the rules have named their results."""
        variables = server.ENVIRONMENT | {"PYTHON": sys.executable}
        os.environ.update({f"SITUSPACE_{key}": value for key, value in variables.items()})
        os.environ.pop(server.VARIABLE, None)  # A cluster's node cannot reach the server.
        if not self._is_main:
            return
        text = self.plan.model_dump_json()
        os.environ[self._variable] = str(path := copies.OWN_FOLDER / f"{digest(text)}.json")
        self.display = Display(self.plan, self.items, self._last, self._workflow)
        if not self._workflow.output_settings.dryrun:
            with _stopping_at_faults():
                write_text(path, text)
            self._server = server.start_server()

    def job(self, call: str) -> str:
        """Return the shell command for a function of jobs/, which may be followed by arguments.

        Paths come from variables, because Snakemake reruns a job whose command has changed.
        """
        variables = " ".join(f'{key}="$SITUSPACE_{key}"' for key in server.ENVIRONMENT)
        start = f'{variables} "$SITUSPACE_PYTHON" -m situspace.workflow.jobs "${self._variable}"'
        return f"{start} {{log:q}} {call} --input {{input:q}} --output {{output:q}}"

    def user_files(self, *users: object) -> list[str]:
        """Return the user's own files that these stages or models read."""
        files = (self.plan.user_files.get(str(user), {}) for user in users)
        return list(dict.fromkeys(path for paths in files for path in paths))

    def network_files(self, wildcards: Any) -> list[str]:
        """Return what a batch's network rests on: embeddings, a user's module, or its outputs."""
        models = [str(trial) for trial in self.plan.batch(wildcards.batch)]
        embeddings = {str(self.plan.embeddings[m]) for m in models if m in self.plan.embeddings}
        return [*sorted(embeddings), *self.user_files(*models)]

    def item_inputs(self, wildcards: Any) -> list[Path]:
        if (item := self.items[wildcards.item]).lacking:
            self._refuse(f"has no {item.name}: {item.lacking}")
        return [self.plan.results[name] for name in item.inputs]

    def one_of(self, names: Iterable[object]) -> str:
        return "|".join(re.escape(str(name)) for name in names) or "(?!)"

    def limit_locally(self, resource: str, amount: int) -> None:
        """Limit a resource, unless the user has. A cluster's scheduler hands out its own."""
        if self._workflow.local_exec and resource not in self._workflow.global_resources:
            self._workflow.register_resource(resource, amount)

    def report_details(self, category: str) -> dict[str, Any]:
        """Return how `snakemake --report` shows a table or a figure."""

        def labels(wildcards: Any) -> dict[str, str]:
            return {"item": wildcards.item, "title": self.items[wildcards.item].title}

        return {"caption": "caption.rst", "category": category, "labels": labels}

    def name_results(self, files: Iterable[object]) -> None:
        """Give a readable name to each of these files that is a result of a stage."""
        stages = f"{self.plan.study.paths.stages}/"
        for file in map(str, files):
            if file.startswith(stages) and "{" not in file and Path(file).parent.name != "page":
                self.plan.results[copies.readable_name(self.plan, Path(file))] = Path(file)

    def original(self, wildcards: Any) -> list[Path]:
        """Return the results behind a readable name, and a notice that is new if it is outdated."""
        if (copy := Path(wildcards.file)) == self.plan.study.paths.config:  # any job writes it
            return [copies.notice(copy, not self._is_in_force)]
        if file := self.plan.results.get(copy):
            inputs = [file]
        else:  # A model comes with its scores.
            if copy not in (files := copies.model_results(self.plan, copy.parent.name)):
                self._refuse(f"does not make {copy}")
            file, inputs = files[copy], [*dict.fromkeys(it.parents[1] for it in files.values())]
        return [*inputs, copies.notice(copy, bool(copies.differing({copy: file})))]

    @cached_property
    def _is_in_force(self) -> bool:
        study, last = self.plan.study, self._last.record if self._last else {}
        wanted = {"settings": study.settings.model_dump(), "results": self.plan.record["results"]}
        return study.paths.config.exists() and all(last.get(key) == wanted[key] for key in wanted)

    @cached_property
    def _is_all_copied(self) -> bool:
        return self._is_in_force and not copies.differing(copies.made_results(self.plan))

    def target_inputs(self, wildcards: Any) -> list[Path]:
        """Return a target's results, and a notice that is new if anything awaits its copy."""
        files, name = self.targets[wildcards.target], f"{wildcards.target}.done"
        is_copied = all(Path(file).exists() for file in files) and self._is_all_copied
        return [*files, copies.notice(self.plan.study.paths.stages / name, not is_copied)]

    def _refuse(self, cause: str) -> None:
        with _stopping_at_faults():
            raise SituspaceError(f"the study '{self.plan.study.settings.study}' {cause}.")

    def explored_models(self, required: bool = True) -> list[str]:
        trials = usual_models(self.plan.trials[model] for model in self.plan.models)
        if required and not trials:
            self._refuse(f"has no explorer: {NO_MODELS}")
        return [str(trial) for trial in trials]

    def require_archive(self, wildcards: Any) -> list[Path]:
        """Refuse an archive that does not fit, and wait for the fits of the run's other targets."""
        with _stopping_at_faults():
            open_destination(self.plan.study, self._known)
        others = sorted(self.targets.keys() & self._workflow.dag_settings.targets)
        return [self.plan.study.paths.stages / f"{name}.done" for name in others]

    def start(self) -> None:
        with _stopping_at_faults():
            slurm.prepare(self._workflow)
            if not (self._workflow.local_exec or "targets" in self._workflow.dag_settings.targets):
                put_in_force(Path(os.environ[self._variable]))  # or else the nodes would race to
        cores = self._workflow.resource_settings.cores if self._workflow.local_exec else None
        if cores and cores > (available := available_cpu_count()):
            print(f"Note: --cores {cores} on {available} cores is no faster.", file=sys.stderr)
        self.display.start(local=bool(cores))

    def end(self, succeeded: bool) -> None:
        """Copy the results that were made on the way to the targets, and show the outcome."""
        with _stopping_at_faults():
            copies.copy_results(copies.made_results(self.plan))
        self.display.finish() if succeeded else self.display.fail()
