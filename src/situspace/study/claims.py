"""A study tests its world's own claims, or else those that can be asked of any world."""

from collections.abc import Mapping
from pathlib import Path

from situspace.analysis.claim_checks import claim_faults, effect_faults
from situspace.analysis.claims import Claim, Claims, general_claims
from situspace.analysis.effects import Effect, Effects
from situspace.errors import SituspaceError, raise_all
from situspace.io.documents import Document, parse_yaml, read_text
from situspace.language.design import Design
from situspace.language.sentences import Language
from situspace.study.definition import StudyDefinition
from situspace.study.settings import Settings
from situspace.world.files import find_world

ITEM_CLAIMS = "item claims"  # among the study's references
_NAME_KEYS = r".*\.(experiment|condition|item|word|probe|architecture|group|modifiers|people)"


def read_references(settings: Settings, notes: list[str]) -> dict[str, tuple[str, str]]:
    """Return the study's claims, and the other files of its world's `reference/` folder."""
    folder = find_world(settings.world) / "reference"
    # What the folder says is about the world's fixed groups, which a drawn study does not have.
    files = [] if settings.draws else sorted(folder.glob("*"))
    wanted = {path.name: path for path in files if path.suffix in (".csv", ".yaml", ".txt")}
    if settings.claims:
        wanted["claims.yaml"] = Path(settings.claims)
    elif files and (claims := _claims_file(folder / "claims.yaml", notes)):
        wanted["claims.yaml"] = claims
    beside_items = Path(settings.items).with_suffix(".claims.yaml") if settings.items else None
    if beside_items and (claims := _claims_file(beside_items, notes)):
        wanted[ITEM_CLAIMS] = claims
    if settings.uses_released_models and "release_words.txt" not in wanted:
        raise SituspaceError(f"release: its models are not of the world '{settings.world}'")
    return {name: (str(path), read_text(path, notes)) for name, path in wanted.items()}


def _claims_file(expected: Path, notes: list[str]) -> Path | None:
    """Find claims under either of YAML's endings, and warn of a file that is nearly so named."""
    found = [path for path in (expected, expected.with_suffix(".yml")) if path.is_file()]
    if found[1:]:
        raise SituspaceError(f"{found[0]} and {found[1]} both hold claims: keep one of them")
    for path in () if found else sorted(expected.parent.glob("*[Cc][Ll][Aa][Ii][Mm]*")):
        of_other_items = path.with_name(f"{path.name.rpartition('.claims.')[0]}.csv").is_file()
        if path.is_file() and not (of_other_items and path.suffix in (".yaml", ".yml")):
            notes.append(f"{path}: is not read; if it holds claims, name it {expected.name}")
    return next(iter(found), None)


def _document(study: StudyDefinition, reference: str) -> Document:
    return parse_yaml(*study.references.get(reference, (reference, "")), _NAME_KEYS)


def stated_claims(study: StudyDefinition) -> dict[str, Claim]:
    """Return all the claims of the study's file, even those that are about other spaces."""
    return _document(study, "claims.yaml").validate(Claims).root


def effects_of(study: StudyDefinition) -> dict[str, Effect]:
    return _document(study, ITEM_CLAIMS).validate(Effects).root


def has_fuzzy_space(study: StudyDefinition) -> bool:
    """Tell whether truth is a matter of degree. The oldest archives lead with advantage anyway."""
    space = study.settings.space
    may_be_fuzzy = space.kind == "competitive" or space.source or study.settings.release
    return study.headline == "advantage" and bool(may_be_fuzzy)


def claims_of(study: StudyDefinition, groups: Mapping[str, str]) -> dict[str, Claim]:
    """Return the claims that are about this study, each with the response that it has here."""
    settings = study.settings
    networks = {name: settings.networks[name] for name in settings.architectures}
    # Nothing shows whether a module or a file of outputs is recurrent, unless the user says so.
    recurrent = {
        name: network.is_recurrent
        for name, network in networks.items()
        if not (network.outputs or network.module) or network.recurrent is not None
    }
    general = general_claims(groups, recurrent, study.headline)
    if "claims.yaml" not in study.references:
        return general
    kind = "competitive" if has_fuzzy_space(study) else "situations"
    claims = {
        text: claim.in_study(study.headline)
        for text, claim in stated_claims(study).items()
        if claim.only.space in (None, kind) and claim.only.spaces <= len(settings.used_spaces)
    }
    # A world's claims on other scores must not leave a new study's headline unjudged.
    judged = {claim.response for claim in claims.values()}
    if study.headline == "mcc" and "mcc" not in judged and not settings.claims:
        return {
            f"{text}, by mcc" if text in claims else text: claim for text, claim in general.items()
        } | claims
    return claims


def check_claims(study: StudyDefinition, design: Design) -> None:
    document, networks = _document(study, "claims.yaml"), list(study.settings.networks)
    groups = design.tests(bool(study.settings.draws))
    modifiers = {name: group.modifiers for name, group in groups.items()}
    raise_all(
        f"{document.place(text)}: {cause}"
        for text, claim in stated_claims(study).items()
        for cause in claim_faults(claim, study.headline, networks, modifiers)
    )


def check_effects(study: StudyDefinition, language: Language) -> None:
    document = _document(study, ITEM_CLAIMS)
    raise_all(
        f"{document.place(text)}: {cause}"
        for text, effect in effects_of(study).items()
        for cause in effect_faults(effect, study.items, language, study.state_measures)
    )
