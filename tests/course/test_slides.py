import io
import re
import shutil

import pytest
from kit import ROOT, run

pytest.importorskip("jupyter_book")

from sphinx.application import Sphinx  # noqa: E402

SOURCES = sorted((ROOT / "book/course/slides").glob("*.md"))
GUIDE = (ROOT / "book/course/guide.md").read_text(encoding="utf-8")
SMALL = """# Zoë's talk

Notes:
Say $x < 1$.

---

## Second

```python run
print(6 * 7)
```

. . .

Later.

---

## Third

```python figure
from dbn_lib.explore import Explore
from dbn_lib.plots.distributions import coin_divergence
Explore(coin_divergence, {"heads": [0.2, 0.5]}, alt="Two coins.")
```
"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as p:
        yield p.chromium.launch(executable_path=shutil.which("chromium"))


def present(browser, source, out):
    """Build a deck and open it offline. Return the page, and a list that collects its faults."""
    run("slides", out, "--sources", source)
    page, faults = browser.new_context(offline=True).new_page(), []
    address = (out / f"{source.stem}.html").as_uri()
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))
    page.goto(address)
    page.evaluate("async () => { await MathJax.startup.promise; await document.fonts.ready }")
    return page, faults


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_lecture_opens_offline_and_fits(source, browser, tmp_path):
    page, faults = present(browser, source, tmp_path)
    assert (tmp_path / f"{source.stem}.html").stat().st_size < 3e6
    assert page.locator(".math").count() == page.locator(".math > mjx-container").count() > 20
    assert page.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
    assert page.evaluate("[...document.fonts].some(font => font.status == 'loaded')")
    texts = page.locator("h1, h2, .text, .notes").all_text_contents()
    assert not re.search(r"\$|\\[a-z(]|\*\*", "".join(texts))
    assert any(text.startswith("A question for the room") for text in texts)
    assert all(len(notes) > 50 for notes in page.locator(".notes").all_text_contents())
    crowded = """parts => parts.filter(e => e.scrollHeight > e.clientHeight + 1
        || [...e.querySelectorAll('mjx-math, table, pre')].some(part =>
            part.scrollWidth > e.clientWidth))
        .map(e => e.closest('.slide').firstChild.textContent)"""
    assert page.locator(".text, figure").evaluate_all(crowded) == []
    moves = """sliders => sliders.map(slider => {
        const image = slider.closest('figure').querySelector('img'), before = image.src;
        slider.value = slider.value == 0 ? slider.max : 0;
        slider.dispatchEvent(new Event('input'));
        return image.src != before })"""
    assert set(page.locator("input").evaluate_all(moves)) == {True}
    assert faults == []


def test_keys(browser, tmp_path):
    (tmp_path / "talk.md").write_text(SMALL, encoding="utf-8")
    page, faults = present(browser, tmp_path / "talk.md", tmp_path)

    def after(key):
        page.keyboard.press(key)
        return page.locator("main").inner_text()

    assert "Say" not in after("ArrowLeft") and page.title() == "Zoë's talk"
    after("n")
    assert "Say" in page.locator("#notes").inner_text()
    with page.expect_popup() as popup:
        after("s")
    assert "Say" in popup.value.locator("body").inner_text()
    assert after("ArrowRight").split() == ["Second", "print(6", "*", "7)", "42"]
    assert "Second" in popup.value.locator("body").inner_text()
    assert "Later" in after(" ") and "Third" in after("PageDown") and page.url.endswith("#3")
    page.locator("input").focus()
    assert "0.5" in after("ArrowRight") and "0.2" in after("ArrowLeft")  # the slider's, for now
    assert "Later" in after("PageUp") and "Later" not in after("ArrowLeft")
    assert "talk" in after("Home") and faults == []


def test_the_guide_names_the_slides_that_it_links_to():
    links = re.findall(r'<a href="\.\./\.\./slides/(\w+)\.html(?:#(\d+))?">(.*?)</a>', GUIDE)
    assert {name for name, _, _ in links} == {path.stem for path in SOURCES} and len(SOURCES) == 6
    for name, number, text in links:
        source = (SOURCES[0].parent / f"{name}.md").read_text(encoding="utf-8")
        assert source.split("\n---\n")[int(number or 1) - 1].strip().split("\n")[0].endswith(text)


@pytest.mark.parametrize(("builder", "written"), [("html", True), ("latex", False)])
def test_the_site_gets_the_decks(builder, written, tmp_path):
    (tmp_path / "book/course/slides").mkdir(parents=True)
    (tmp_path / "book/course/slides/talk.md").write_text(SMALL, encoding="utf-8")
    (tmp_path / "index.rst").write_text("Title\n=====\n", encoding="utf-8")
    out, settings = tmp_path / "_build", {"extensions": ["dbn_lib.course._sphinx"]}
    Sphinx(tmp_path, None, out, out / "trees", builder, settings, io.StringIO()).build()
    assert (out / "slides/talk.html").exists() == written
    assert "- dbn_lib.course._sphinx" in (ROOT / "_config.yml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("No title", "must start with its title"),
        ("# A\n---\n## B\n```python run\n1 / 0\n```", "slide 2: ZeroDivisionError"),
        ("# A\n\n```python plot\n1\n```", "use setup, run, output or figure"),
        ("# A\n\n```python figure\nx = 1\n```", "must end with Explore"),
    ],
)
def test_a_broken_deck_is_explained(text, message, tmp_path):
    (tmp_path / "talk.md").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        run("slides", tmp_path / "out", "--sources", tmp_path)
    assert not (tmp_path / "out").exists()


def test_slides_keeps_the_users_files(tmp_path):
    with pytest.raises(FileNotFoundError, match="--sources"):
        run("slides", tmp_path, "--sources", tmp_path)
    (tmp_path / "talk.md").write_text("# Mine", encoding="utf-8")
    (tmp_path / "talk.html").write_text("mine", encoding="utf-8")
    with pytest.raises(FileExistsError, match="--force"):
        run("slides", tmp_path, "--sources", tmp_path)
    assert (tmp_path / "talk.html").read_text(encoding="utf-8") == "mine"
