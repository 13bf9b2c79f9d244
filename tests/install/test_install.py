"""Install the committed project into clean environments, and use it away from the checkout.

Both tests download packages, and one builds the whole book, so `make test` leaves them out.
"""

import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ADDRESS = ROOT.as_uri().replace("file://", "git+file://localhost")  # older pips need a host


class Reader:
    """Someone with a fresh virtual environment, working in a folder of their own."""

    def __init__(self, home):
        venv.create(home / "venv", with_pip=True)
        self.home, self.programs = home, home / "venv" / ("Scripts" if os.name == "nt" else "bin")
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "DBN_", "LC_"))}
        self.environment = {**kept, "PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}"}

    def run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        done = subprocess.run(command, cwd=self.home, env=self.environment, capture_output=True)
        output = (done.stdout + done.stderr).decode("latin-1")
        assert done.returncode == 0, output[-5000:]
        return output


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


def test_from_git(reader):
    reader.run("pip", "install", f"dbn_lib @ {ADDRESS}")
    job = "import dbn_lib as dl; p = [[.5, 0], [0, .5]]; print(dl.certify(p, dl.construct.dbn(p)))"
    assert float(reader.run("python", "-c", job)) <= 2e-6  # numpy and scipy are enough

    reader.run("pip", "install", f"dbn_lib[book] @ {ADDRESS}")
    reader.run("dbn-book", "copy", "my book")
    assert not (reader.home / "my book/book/course/problem_sets").exists()
    (reader.home / "empty").mkdir()
    for name in ("00_first_look.ipynb", "11_own_data.ipynb"):
        (reader.home / "my book/notebooks" / name).rename(reader.home / "empty" / name)
        reader.run("jupyter", "execute", f"empty/{name}")
    assert "jupyterlab-manager" in reader.run("jupyter", "labextension", "list")  # the sliders


@pytest.mark.skipif(sys.platform != "linux", reason="the Latin-1 locale is made with localedef")
def test_from_a_wheel_under_latin_1_with_accents_in_the_path(reader):
    reader.run("pip", "wheel", "--no-deps", ADDRESS)
    (wheel,) = reader.home.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "problem_sets" in name]
    reader.run("pip", "install", f"{wheel}[book]")

    locale = reader.home / "fr_FR.ISO-8859-1"
    subprocess.run(["localedef", "-i", "fr_FR", "-f", "ISO-8859-1", locale], check=True)
    reader.environment.update(LOCPATH=str(reader.home), LC_ALL=locale.name, PYTHONUTF8="0")
    assert "8859" in reader.run("python", "-c", "import locale; print(locale.getencoding())")

    folder = "mon livre préféré".encode("latin-1")
    reader.run("dbn-book", "copy", folder)
    reader.run("jupyter-book", "build", folder, "-W")
    page = reader.home / os.fsdecode(folder) / "_build/html/book/04_star.html"
    assert "Montúfar, Lemma 6" in page.read_text(encoding="utf-8")
