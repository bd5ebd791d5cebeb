"""This module calls the functions in R/ through rpy2. Data cross as data frames, never as code."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.locations import ROOT

PACKAGES = ("lme4", "lmerTest", "emmeans")
_OLDEST_LME4 = "1.1-36"  # the first version that installs reformulas, a package that R/ calls
_HOW_TO_INSTALL = (
    "Install them with `conda install -c conda-forge r-base r-lme4 r-lmertest r-emmeans rpy2`; or "
    'install R, run install.packages(c("lme4", "lmerTest", "emmeans")) in it, and `pip install '
    "rpy2`. Everything up to the scores works without them: use the target `scores`."
)


@cache
def start_r() -> Any:
    """Start R, define the functions in R/, and return rpy2's `robjects`."""
    bundled_r = Path(sys.prefix) / "lib" / "R"
    if bundled_r.is_dir():
        os.environ["R_HOME"] = str(bundled_r)
        # Personal libraries may be built for another R, and would come before the environment's.
        for name in ("R_LIBS", "R_ENVIRON", "R_PROFILE"):
            os.environ.pop(name, None)
        os.environ |= dict.fromkeys(("R_LIBS_USER", "R_LIBS_SITE"), str(bundled_r / "library"))
        os.environ["R_ENVIRON_USER"] = os.devnull
    os.environ["R_PROFILE_USER"] = os.devnull  # A user's options could change the fits.
    os.environ.pop("R_DEFAULT_PACKAGES", None)
    os.environ.setdefault("RPY2_CFFI_MODE", "ABI")
    os.environ["R_ENABLE_JIT"] = "0"  # in a single fit, compiling takes longer than it saves
    os.environ["LANGUAGE"] = "en"  # R's warnings are stored with the results
    try:
        from rpy2 import robjects
    except Exception:  # a missing R surfaces as any of several errors
        raise SituspaceError(
            f"The statistics need R and rpy2, which could not be started. {_HOW_TO_INSTALL}"
        ) from None
    _check_packages(robjects.r)
    for package in PACKAGES:
        robjects.r["loadNamespace"](package)
    for source in sorted((ROOT / "R").glob("*.R")):
        robjects.r(source.read_text(encoding="utf-8"))
    return robjects


def _check_packages(r: Any) -> None:
    """Raise an error if one of R's packages is missing or too old."""
    if missing := [p for p in PACKAGES if not r["system.file"](package=p)[0]]:
        raise SituspaceError(f"The statistics need R's {', '.join(missing)}. {_HOW_TO_INSTALL}")
    installed = r["packageDescription"]("lme4", fields="Version")[0]
    if r["compareVersion"](installed, _OLDEST_LME4)[0] < 0:
        raise SituspaceError(
            f"The statistics need lme4 {_OLDEST_LME4} or later, but R has {installed}. Run "
            'install.packages("lme4") in R, or `conda update -c conda-forge r-lme4`. Everything up '
            "to the scores works without it: use the target `scores`."
        )


def call_r(function: str, data: pd.DataFrame, *arguments: object) -> dict[str, pd.DataFrame]:
    """Call an R function that takes a data frame and returns a named list of data frames."""
    robjects = start_r()
    from rpy2.robjects import pandas2ri

    converter = robjects.default_converter + pandas2ri.converter
    # Text crosses one value at a time. A category becomes a factor, which is much quicker.
    texts = data.select_dtypes(exclude=["number", "category"])
    with converter.context():
        frame = converter.py2rpy(data.astype(dict.fromkeys(texts, object)))
    with robjects.default_converter.context():  # under which a list keeps its names
        result = robjects.r[function](frame, *arguments)
        tables = dict(zip(map(str, result.names), result, strict=True))
    with converter.context():
        return {name: converter.rpy2py(it).reset_index(drop=True) for name, it in tables.items()}


def r_versions() -> dict[str, str]:
    r = start_r().r
    versions = {p: str(r["as.character"](r["packageVersion"](p))[0]) for p in PACKAGES}
    return {"R": str(r("as.character(getRversion())")[0]), **versions}
