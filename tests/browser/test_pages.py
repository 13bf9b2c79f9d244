"""What must hold on every page of the built book."""

import json
import re
from importlib.resources import files

from playwright.sync_api import expect

# Text outside code and typeset formulas, as a reader sees it.
PROSE = """() => {
    const article = document.querySelector("article.bd-article").cloneNode(true);
    article.querySelectorAll("pre, code, script, style, mjx-container").forEach(e => e.remove());
    return article.textContent;
}"""
RAW_MARKUP = r"\\[A-Za-z(\[]+|\$|:::|\{(?:prf:\w+|ref|eq|cite\S*|doc)\}"

# MathJax draws a syntax error as merror, and an unknown command as red text.
BAD_FORMULAS = """() => [...document.querySelectorAll(
    "mjx-merror, mjx-mtext[style*=red], .bd-article .math:not(:has(mjx-container))"
)].map(e => e.getAttribute("data-mjx-error") || e.closest(".math").textContent)"""

BAD_IMAGES = """async () => {
    const bad = [];
    for (const image of document.querySelectorAll(".bd-article img")) {
        const name = image.alt || image.src.slice(0, 80);
        await image.decode().catch(() => bad.push(`broken: ${name}`));
        if (image.alt.length < 15 || /\\.(png|svg|jpe?g|webp)$/.test(image.alt))
            bad.push(`no alt text: ${name}`);
    }
    return bad;
}"""

# Our content is the article. The glyphs inside formulas are MathJax's, and slow to scan: they are
# taken out meanwhile. Contrast is slow too, and is measured once for each kind of text: two texts
# are of one kind if they and their ancestors have the same tags, classes and styles.
AXE = """async (scans) => {
    const article = document.querySelector("article.bd-article");
    const formulas = [...article.querySelectorAll("mjx-math, mjx-assistive-mml")]
        .map(box => [box, [...box.childNodes], box.style.cssText, box.offsetWidth]);
    for (const [box, , , width] of formulas) {
        box.replaceChildren();
        box.style.cssText += `;width: ${width}px; height: 1em`;
    }
    const kind = (e) => e === article ? "" : kind(e.parentElement) +
        (e.tagName === "SECTION" ? "" : `/${e.tagName}.${e.className}.${e.style.cssText}`);
    const hasText = (e) => [...e.childNodes].some(n => n.nodeType === 3 && n.data.trim());
    const texts = [...article.querySelectorAll("*")].filter(hasText);
    const samples = new Set(new Map(texts.map(e => [kind(e), e])).values());
    axe.configure({rules: ["color-contrast", "link-in-text-block"].map(id => ({
        id, selector: id === "color-contrast" ? "[data-sample]" : "a[href][data-sample]"
    }))});
    samples.forEach(e => { e.dataset.sample = ""; });

    const violations = [];
    for (const [theme, rules] of Object.entries(scans)) {
        document.documentElement.dataset.theme = theme;
        document.getAnimations().forEach(animation => animation.finish());
        const options = {resultTypes: ["violations"], selectors: false, preload: false};
        if (rules) options.runOnly = rules;
        violations.push(...(await axe.run(article, options)).violations);
    }
    for (const [box, children, style] of formulas) {
        box.replaceChildren(...children);
        box.style.cssText = style;
    }
    return violations
        .filter(v => ["serious", "critical"].includes(v.impact))
        .flatMap(v => v.nodes.slice(0, 3).map(n => `${v.id}: ${n.html} ${n.failureSummary}`));
}"""


def violations(page, **scans):
    """Run axe-core in each named theme, with the given rules or, for None, with all."""
    if not page.evaluate("'axe' in window"):
        source = files("axe_playwright_python").joinpath("axe.min.js")
        page.add_script_tag(content=source.read_text(encoding="utf-8"))
    return page.evaluate(AXE, scans)


def test_page_is_under_three_megabytes(path):
    assert path.stat().st_size < 3e6


def test_formulas_and_markup_are_rendered(loaded):
    assert loaded.page.evaluate(BAD_FORMULAS) == []
    assert re.findall(f".{{0,30}}(?:{RAW_MARKUP}).{{0,30}}", loaded.page.evaluate(PROSE)) == []


def test_cells_show_no_traceback_warning_or_bare_object(loaded):
    page = loaded.page
    assert page.locator(".traceback, .stderr, .system-message, .problematic").count() == 0
    outputs = "\n".join(page.locator(".cell_output pre").all_text_contents())
    assert re.findall(r"Traceback \(most|\w+Warning:|<Figure.*|<Explore.*", outputs) == []


def test_images_load_and_have_alt_text(loaded):
    assert loaded.page.evaluate(BAD_IMAGES) == []


def test_each_slider_changes_its_picture_by_keyboard(loaded):
    for figure in loaded.page.locator(".dbn-explore").all():
        image = figure.locator("img").element_handle()
        for slider in figure.get_by_role("slider").element_handles():
            start, picture = slider.input_value(), image.get_attribute("src")
            label = slider.evaluate("slider => slider.labels[0].textContent")
            # Walk along the slider until the picture differs: neighbouring values may agree.
            for key in ["Home"] + ["ArrowRight"] * int(slider.get_attribute("max")):
                slider.press(key)
                if image.get_attribute("src") != picture:
                    break
            assert image.get_attribute("src") != picture, f"nothing changes with {label!r}"
            image.evaluate("image => image.decode()")
            slider.fill(start)
            assert image.get_attribute("src") == picture


def test_animations_play_pause_and_step(loaded):
    page = loaded.page
    for figure in page.locator(".dbn-explore:has(button)").all():
        data = json.loads(figure.locator("script[type='application/json']").text_content())
        control, rests = data["animation"]["control"], data["animation"]["rests"]
        clock = figure.locator("input").nth(control)
        play, back, step = figure.locator("button").all()
        clock.fill("0")
        step.press("Enter")
        expect(clock).to_have_value(str(rests[1]))
        back.press("Enter")
        expect(clock).to_have_value("0")
        # One script presses Play and then Pause, so that a slow machine cannot miss the moment.
        labels = play.evaluate("b => [0, 1].map(() => (b.click(), b.textContent))")
        assert labels == ["Pause", "Play"] or rests[-1] == 1
        assert clock.input_value() == "1"
        clock.fill(str(max(rests[-1] - 2, 0)))
        play.press("Enter")
        expect(clock).to_have_value(str(rests[-1]), timeout=30_000)
        expect(play).to_have_text("Play")


def test_accessible_in_light_and_dark(loaded):
    found = violations(loaded.page, dark=["color-contrast", "link-in-text-block"], light=None)
    assert not found, "\n".join(found)


def test_fits_a_phone_and_its_menu_opens(phone):
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    # The theme may hide an overflow in place of scrolling it, which would lose the text.
    assert phone.locator("article.bd-article").evaluate("e => e.scrollWidth - e.clientWidth") <= 1
    assert violations(phone, light=["scrollable-region-focusable"]) == []
    link = phone.locator(".bd-sidebar-primary a.reference.internal").first
    expect(link).not_to_be_in_viewport()
    phone.locator("button.primary-toggle:visible").click()
    expect(link).to_be_in_viewport()
    phone.keyboard.press("Escape")


def test_no_outside_request_script_error_or_missing_file(loaded):
    """This comes last, so that it also covers what the tests above did on the page."""
    assert (loaded.outside, loaded.errors, loaded.missing) == ([], [], [])
