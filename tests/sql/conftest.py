import csv
from contextlib import closing

import pytest

from orangecontrib.roughsets.preparation.reading.table import read_table

from .databases import NAMES, Database


@pytest.fixture(scope="session", params=NAMES)
def database(request):
    with closing(Database(request.param)) as opened:
        yield opened


@pytest.fixture
def read(tmp_path):
    """Writes lists of texts as a file, and opens it as a user would."""

    def opened(columns):
        path = tmp_path / "table.csv"
        with path.open("w", encoding="utf-8", newline="") as stream:
            rows = [list(columns), *zip(*columns.values(), strict=True)]
            csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(rows)
        return read_table(path, separator=",", encoding="utf-8")

    return opened
