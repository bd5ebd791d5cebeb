"""The check of R's packages, with a made-up R."""

import os
import sys
from unittest.mock import MagicMock, Mock

import pytest

from situspace import SituspaceError
from situspace.analysis.r_bridge import start_r


def test_an_old_lme4_is_refused_with_its_version(monkeypatch):
    functions = {
        "system.file": lambda package: [f"/library/{package}"],
        "packageDescription": lambda package, fields: ["1.1-35.5"],
        "compareVersion": lambda first, second: [-1 if first < second else 1],
    }
    r = MagicMock()
    r.__getitem__.side_effect = lambda name: functions.get(name, Mock())
    monkeypatch.setitem(sys.modules, "rpy2", Mock(robjects=Mock(r=r)))
    monkeypatch.setattr("os.environ", dict(os.environ))
    with pytest.raises(SituspaceError, match=r"lme4 1\.1-36 or later, but R has 1\.1-35\.5"):
        start_r.__wrapped__()
