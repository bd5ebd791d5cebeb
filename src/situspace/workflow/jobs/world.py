"""These jobs ground a world's constraints, sample its situations, and build its spaces."""

from situspace.errors import SituspaceError
from situspace.io.files import read_metadata, read_table, write_text
from situspace.space.imported import imported_vectors
from situspace.study.legacy.release import Release
from situspace.study.stages import samples_of, space_of
from situspace.workflow.job import Job, log
from situspace.world.sampling import UnmixedError
from situspace.world.solver import Solver


def constraints(job: Job) -> None:
    Solver(job.world).require_consistent()
    write_text(job.outputs[0], job.world.to_smtlib())


def samples(job: Job) -> None:
    try:
        drawn, unmixed = samples_of(job.study), None
    except UnmixedError as error:
        # Stored results still open, but `space` makes no new space from these samples.
        built = [file for file in job.plan.spaces if file.parents[1].name == "space"]
        if not all(job.store.find(job.plan.identity_of(file), [file]) for file in built):
            raise
        drawn, unmixed = error.samples, str(error)
        log.warning("The stored spaces may not have the world's probabilities. %s", error)
    job.write("situations", drawn.situations, enumerated=not drawn.situations.empty)
    job.write("samples", drawn.samples, method=drawn.method, unmixed=unmixed)
    job.write("diagnostics", drawn.diagnostics, method=drawn.method)


def space(job: Job) -> None:
    (file,), identity = job.outputs, job.stamp.identity
    if not job.store.find(identity, [file]):
        if unmixed := read_metadata(job.table("samples")).get("unmixed"):
            raise SituspaceError(unmixed)
        tables = job.read("samples"), job.distribution, job.read("sentences")
        vectors, match = space_of(job.study, job.plan.spaces.index(file), *tables)
        with job.store.adding(identity) as folder:
            job.stamp.write_table(folder / file.name, vectors, fidelity=match)
    job.store.fetch(identity, [file])


def given_space(job: Job) -> None:
    name, archive = job.outputs[0].stem, job.study.archive
    if archived := archive and archive.space_file(name):
        job.write(name, read_table(archived))
    else:
        released = Release(job.settings).vector_files if job.settings.release else []
        job.write(name, imported_vectors(job.world, job.settings.space, released))
