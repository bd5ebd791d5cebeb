"""This module builds a world's language and design from its files, and checks them."""

from situspace.language.design import Design, read_design
from situspace.language.sentences import Language
from situspace.world.files import WorldFiles
from situspace.world.model import build_world


def load_language(files: WorldFiles, each_reading: bool = False) -> tuple[Language, Design]:
    language = Language(build_world(files), files, each_reading)
    return language, read_design(files.document("tests.yaml"), language)
