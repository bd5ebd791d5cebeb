"""Fits the contrasts between the items' conditions."""

import logging
from pathlib import Path

from situspace.analysis.item_contrasts import item_contrasts
from situspace.storage import read_table
from situspace.store.stamps import Stamp

log = logging.getLogger(__name__)


def run(measures: Path, contrasts: Path, stamp: Stamp) -> None:
    table = item_contrasts(read_table(measures))
    for row in table[table["reason"] != ""].itertuples():
        log.warning("No contrasts of %s: %s.", row.measure, row.reason)
    stamp.write_table(contrasts, table)
