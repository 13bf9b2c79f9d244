import nbformat
import pytest
from kit import MASTERS, SETS, run


@pytest.fixture(scope="session")
def handouts(tmp_path_factory):
    """The folder of student versions."""
    pytest.importorskip("nbgrader")
    out = tmp_path_factory.mktemp("handouts") / "week 1 é"
    run("assign", out, "--masters", MASTERS)
    return out


@pytest.fixture(scope="session")
def blank(handouts):
    assert sorted(path.name for path in handouts.iterdir()) == [f"{s}.ipynb" for s in SETS]
    return lambda name: nbformat.read(handouts / f"{name}.ipynb", 4)
