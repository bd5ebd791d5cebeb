"""This names the folder of each stage, so that a result which exists is current.

A name has the stage's identity, which covers the settings and the inputs that decide it. After a
dot, it has a digest of the code of this stage and of all that come before it.
"""

import platform
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from situspace.experiment.human_files import find_files
from situspace.experiment.measures import MEASURES
from situspace.io.digests import digest, file_checksum
from situspace.io.fingerprints import fingerprint
from situspace.io.locations import PACKAGE
from situspace.io.revision import revision
from situspace.report.paper_method import world_digest
from situspace.study.archives import archived_models
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.study.legacy.release import Release
from situspace.study.outside import outputs_file
from situspace.workflow.batches import divide
from situspace.workflow.plan import Plan

_PACKAGES = ("snakemake", "torch", "numpy", "scipy", "pandas", "pyarrow", "numba", "nltk")


def make_plan(study: StudyDefinition, known: Identities) -> Plan:
    settings, stages, archived = study.settings, study.paths.stages, archived_models(study, known)
    local = {name: trial for name, trial in known.trials.items() if name not in archived}
    models = {name: trial.identity for name, trial in local.items()}
    if settings.uses_released_models:
        release, words = Release(settings), study.references["release_words.txt"][1]
        release.require_models()
        for name, trial in local.items():
            _, weights, log = release.sources(trial.key)
            models[name] = digest(trial.identity, weights, file_checksum(log), words)
    pretrained = {name: known.embeddings(t) for name, t in local.items() if t.structure.model}
    files = {
        name: [outputs_file(settings, trial.key)]
        if trial.structure.outputs
        else known.module_files(trial.key.architecture)
        for name, trial in local.items()
    }
    files["samples"] = [Path(settings.sampling.source)] if settings.sampling.source else []
    files["given_space"] = [Path(settings.space.source)] if settings.space.source else []
    files["people"] = find_files(settings.human.file) if settings.human else []
    user_files = {key: {str(p): known.contents(p) for p in paths} for key, paths in files.items()}
    spaces, training_code = _spaces(study, known), fingerprint("training.fit")
    # These give other results under the same settings.
    origin = digest([file.parent.name for file in spaces if "." in file.parent.name])
    origin = digest(origin, settings.retrain and training_code)
    folders, code = dict[str, Path](), ""
    for module, stated in _identities(study, known, models, user_files["people"], origin).items():
        # Other training code retrains nothing, so it reruns nothing either.
        own = _report_code() if module == "report" else fingerprint(f"workflow.jobs.{module}")
        code = code if module == "train" else digest(code, own)[:8]
        folders |= {stage: stages / stage / f"{it}.{code}" for stage, it in stated.items()}
    packages = [*_PACKAGES, "z3-solver"]
    packages += ["transformers"] if pretrained and find_spec("transformers") else []
    return Plan(
        study=study,
        trials=known.trials,
        models=models,
        batches=divide(local, models),
        folders=folders,
        spaces=spaces,
        embeddings={
            name: stages / "embed" / identity / "embeddings" / f"{identity}.parquet"
            for name, identity in pretrained.items()
        },
        user_files={key: digests for key, digests in user_files.items() if digests},
        training_code=training_code,
        versions={"situspace": revision(), "python": platform.python_version()}
        | {name: metadata.version(name) for name in packages},
    )


def _spaces(study: StudyDefinition, known: Identities) -> list[Path]:
    """Return each space's file. An archive's vectors may differ from those of a new build."""
    files = []
    for name, identity in known.spaces.items():
        archived = study.archive and study.archive.space_file(name)
        folder = f"space/{identity}"
        if archived or study.settings.release or study.settings.space.source:
            origin = file_checksum(archived) if archived else fingerprint("space.imported")
            folder = f"given_space/{identity}.{origin[:8]}"
        files.append(study.paths.stages / folder / f"{name}.parquet")
    return files


def _report_code() -> list[str]:
    """The catalogue finds its makers by itself, so every file of the package counts."""
    files = sorted(PACKAGE.glob("report/**/*.*"))
    files = [path for path in files if "__pycache__" not in path.parts]
    names = (path.relative_to(PACKAGE).with_suffix("") for path in files if path.suffix == ".py")
    modules = "workflow.jobs.explore", *(".".join(name.parts) for name in names)
    return [fingerprint(*modules), *(file_checksum(p) for p in files if p.suffix != ".py")]


def _identities(
    study: StudyDefinition,
    known: Identities,
    models: dict[str, str],
    people: dict[str, str],
    origin: str,
) -> dict[str, dict[str, str]]:
    """Return the identity of each stage, under the module of jobs/ that makes it."""
    settings, splits = study.settings, study.settings.tested_splits
    # Warnings about the world's files are stored with the corpus, and go with their cause.
    notes = [*study.files.notes, *known.world.notes, *known.language.grammar.notes]
    spaces = digest(settings.spaces, known.spaces, origin)
    stated = [statement.text for statement in known.world.statements]
    scoring = digest(known.sentences, origin, {name: it.version for name, it in MEASURES.items()})
    archive = study.archive.tables if study.archive and len(models) < len(known.trials) else None
    trained = digest(list(known.trials), models, archive, spaces, known.corpus, study.headline)
    scores, measures = digest(trained, scoring), digest(trained, known.items, known.samples)
    recurrent = [settings.networks[name].is_recurrent for name in settings.architectures]
    fits = digest(scores, recurrent, settings.statistics.model_dump(), settings.seed)
    options = settings.human and settings.human.model_dump(exclude={"file", "source"})
    responses = digest(people, known.items, options)
    # The report takes only seconds, so it counts as made from everything, in the order as written.
    written = [study.files.document(name).data for name in ("world.yaml", "tests.yaml")]
    texts = [text for _, text in study.references.values()]
    shown = repr([settings.model_dump(), written, world_digest(study.files), texts, study.notes])
    return {
        "world": {
            "constraints": digest(known.constraints, list(known.world.hard)),
            "samples": known.samples,
        },
        "language": {"corpus": digest(known.corpus, notes), "competitors": known.sentences},
        "audits": {
            "fidelity": digest(spaces, known.samples, known.sentences, stated),
            "left_out": digest(spaces, known.sentences, splits),
            "leakage": digest(known.corpus, splits),
            "novelty": digest(spaces, known.corpus, splits),
        },
        "train": {"train": digest(known.corpus, origin)},
        "scoring": {"score": scoring, "measure": digest(known.items, known.corpus, origin)},
        "gather": {"histories": trained, "scores": scores, "measures": measures},
        "baselines": {"floors": digest(spaces, known.sentences, splits, settings.seed)},
        "fits": {"statistics": fits, "item_contrasts": measures},
        "people": {"human_means": responses, "human_fits": digest(responses, measures)},
        "report": {"report": digest(shown, notes, scores, measures, responses)},
    }
