"""The site as a whole: its front door, its links and its search."""

import re
from functools import cache
from html import unescape
from urllib.parse import unquote, urlsplit

from playwright.sync_api import expect


def test_index_opens_the_book(site, new_tab):
    page = new_tab().page
    page.goto((site / "index.html").as_uri(), wait_until="commit")
    expect(page.locator("article.bd-article h1").first).to_be_visible(timeout=60_000)


def test_every_internal_link_leads_somewhere(site):
    @cache
    def anchors(path):
        return set(re.findall(r'\bid="([^"]*)"', path.read_text(encoding="utf-8")))

    broken = []
    for path in site.glob("book/**/*.html"):
        for link in re.findall(r'<a\b[^>]*\bhref="([^"]*)"', path.read_text(encoding="utf-8")):
            parts = urlsplit(unescape(link))
            if parts.scheme:
                continue
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            anchor = unquote(parts.fragment)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{path.name}: {link}")
    assert broken == []


def test_search_finds_lemma_6(site, new_tab):
    visit = new_tab()
    visit.open((site / "search.html").as_uri() + "?q=Lemma+6")
    results = visit.page.locator("#search-results")
    expect(results).to_contain_text("Search finished", timeout=60_000)
    links = results.locator("li > a").evaluate_all("links => links.map(a => a.href)")
    assert any(link.endswith("#lem-montufar-6") for link in links[:3]), links
    assert (visit.outside, visit.errors) == ([], [])
