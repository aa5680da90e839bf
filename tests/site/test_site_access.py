"""Everyone can read the site: axe-core on each kind of page, the keyboard, and small screens."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from browser import Tab, serve
from kbpublic.slice.model import DEFAULT_MERMAID_URL
from support import Canon

NAME = "Notes of the rye bakery"
PHONE, LAPTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 700}
RICH = f"""# Rye

A [link](../adr/001-gas.md), `code` and a note.[^1] ![far](https://example.com/a.png)

Tags: #bread

## Code

```python
@cached  # {"a long line " * 15}
def bake(self, n=12): return f"{{n}}\\n" + str(None)
```

> [!WARNING]
> Hot, says the [record](../adr/002-wood.md).

> A quote.

- [x] Knead

<details><summary>More</summary>Folded.</details>

## Table

| {"Wide" * 40} | b |
|---|---|
| 1 | 2 |

$$
{"x + " * 60} y
$$

[^1]: The note.
"""
BOXES = """# Boxes

!!! tip "A tip"
    With a [link](boxes.md) and `code`.

??? danger "Folded"
    Text.

=== "One"
    First.

=== "Two"
    Second.
"""
PAGES = {
    "public-kb.toml": f'[site]\nname = "{NAME}"\nrepo_url = "https://example.com/kb"\n',
    "bread/rye.md": RICH,
    "adr/001-gas.md": "# ADR 001: Gas\n\nStatus: Superseded\nDate: 2026-01-02\n\nFor rye.\n",
    "adr/002-wood.md": "# ADR 002: Wood\n\nStatus: Accepted\nSupersedes: ADR 001\n\nFor rye.\n",
    "long.md": "# Long\n\n" + "".join(f"## Part {n}\n\n[rye](bread/rye.md)\n\n" for n in range(30)),
    "diagram.md": "# Diagram\n\n```mermaid\ngraph LR; A-->B\n```\n",
}
THEIRS = {
    "public-kb.toml": 'dialect = "mkdocs"\n',
    "bread/boxes.md": BOXES,
} | {f"bread/{n}.md": f"# Loaf {n}\n\n## Flour\n\n{'Rye and water. ' * 20}\n" for n in range(5)}
KINDS = [
    "",
    "knowledge/bread/",
    "knowledge/bread/rye/",
    "knowledge/bread/boxes/",
    "knowledge/adr/001-gas/",
    "decisions/",
    "tags/",
    "tags/bread/",
    "no/such/page/",
    "?q=rye",
]
# The dark scheme changes only colours, so only the rules on colour run again.
SCHEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
SERIOUS = """async (options) => {
  const { violations } = await axe.run({ ...options, resultTypes: ["violations"] });
  return violations
    .filter((rule) => ["serious", "critical"].includes(rule.impact))
    .flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html} ${node.failureSummary}`));
}"""
# As Mermaid draws: at most its natural width, and as narrow as its box.
WIDE_MERMAID = """window.mermaid = { initialize() {}, render: async () => ({ svg:
  '<svg width="100%" style="max-width:1400px" viewBox="0 0 1400 80"></svg>' }) }"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    org, mine = Canon(folder / "org", THEIRS).commit(), Canon(folder / "mine", PAGES).commit()
    mine.build("--root", f"org={org.path}", "--publish-root", "org")
    with serve(mine.out / "site") as url:
        yield url


@pytest.fixture
def tab(browser):
    tab = Tab(browser, PHONE, reduced_motion="reduce")
    yield tab
    tab.context.close()
    assert (tab.errors, tab.foreign_requests) == ([], [])


def settle(page):
    """Waits for the layout, its observers, and the colours that fade."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")


def has_focus(page, selector):
    return page.evaluate("selector => document.activeElement.matches(selector)", selector)


def test_axe_finds_nothing_serious_on_any_kind_of_page(tab, home):
    page, found = tab.page, {}
    for place in KINDS:
        page.goto(home + place)
        if "?q=" in place:
            page.wait_for_selector(".kb-result")
        page.evaluate(AXE_SCRIPT)
        for screen in (PHONE, LAPTOP):
            page.set_viewport_size(screen)
            for scheme, options in SCHEMES.items():
                page.emulate_media(color_scheme=scheme)
                settle(page)
                for finding in page.evaluate(SERIOUS, options):
                    found.setdefault(finding, (place, screen["width"], scheme))
    assert not found, "\n".join(f"{where} {finding}" for finding, where in found.items())
    page.evaluate("document.body.append(document.createElement('input'))")
    assert page.evaluate(SERIOUS)[0].startswith("label:")


def test_every_stop_of_the_keyboard_shows_the_focus(tab, home):
    page, stops = tab.page, set()
    page.goto(home + "knowledge/bread/rye/")
    settle(page)
    while not has_focus(page, ".kb-footer a"):
        page.keyboard.press("Tab")
        name, outline = page.evaluate(
            "[document.activeElement].flatMap(e => [e.localName, getComputedStyle(e).outlineStyle])"
        )
        assert outline != "none", name
        stops.add(name)
    assert {"label", "button", "summary", "code", "table"} <= stops


def test_the_contents_come_early_and_the_header_never_hides_the_focus(tab, home):
    page = tab.page
    page.set_viewport_size(LAPTOP)
    page.goto(home + "knowledge/long/")
    page.focus(".md-header a:last-child")
    page.keyboard.press("Tab")
    assert has_focus(page, ".kb-toc summary")
    page.focus("article p:last-of-type a")
    for _ in range(12):
        # The link before this one now lies just under the header.
        page.evaluate(
            "scrollBy(0, document.activeElement.parentElement.previousElementSibling"
            ".previousElementSibling.getBoundingClientRect().top - 10)"
        )
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").bounding_box()["y"] >= 48


def test_the_drawer_holds_the_focus_and_gives_it_back(tab, home):
    page, button = tab.page, ".md-header [for=__drawer]"
    page.goto(home)
    page.press(button, "Enter")
    assert page.get_attribute(button, "aria-expanded") == "true"
    for key in ["Shift+Tab"] * 2 + ["Tab"] * (page.locator(".kb-nav a").count() + 2):
        assert has_focus(page, ".kb-nav a")
        page.keyboard.press(key)
    page.keyboard.press("Escape")
    assert has_focus(page, button)
    page.wait_for_selector(".kb-nav", state="hidden")


def test_back_keeps_the_scheme_that_was_chosen_later(tab, home):
    page = tab.page
    page.goto(home)
    page.evaluate("window.wasKept = true")
    page.goto(home + "tags/")
    page.click(".kb-scheme")
    tab.back()
    page.wait_for_function("window.wasKept && document.body.dataset.mdColorScheme === 'slate'")


@pytest.mark.parametrize("missing", ["gone", "knowledge/bread/a/b/c/"])
def test_the_404_page_searches_from_any_depth(tab, home, missing):
    tab.page.goto(home + missing)
    tab.page.fill("[name=q]", "wood")
    tab.page.keyboard.press("Enter")
    assert "Wood" in tab.page.locator(".kb-result").first.inner_text()


def test_a_wide_diagram_scrolls_rather_than_shrinks(tab, home):
    tab.page.route(DEFAULT_MERMAID_URL, lambda route: route.fulfill(body=WIDE_MERMAID))
    tab.page.goto(home + "knowledge/diagram/")
    assert tab.page.locator(".kb-drawing svg").bounding_box()["width"] >= 1400 * 12 / 16
    assert tab.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_nothing_overlaps_on_a_phone(tab, home):
    page = tab.page
    page.goto(home + "knowledge/bread/rye/")
    is_whole = "e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 1"
    assert page.eval_on_selector(".kb-name span", is_whole)
    assert page.eval_on_selector(".kb-copy", "e => getComputedStyle(e).opacity") == "1"
    copy, code = (page.locator(s).first.bounding_box() for s in (".kb-copy", ".highlight span"))
    assert copy["y"] + copy["height"] <= code["y"]

    page.set_viewport_size({"width": 320, "height": 600})
    page.click("[name=q]")
    boxes = [item.bounding_box() for item in page.locator(".md-header__button, [name=q]").all()]
    edges = [edge for box in boxes for edge in (box["x"], box["x"] + box["width"])]
    assert [0, *edges, 320] == sorted([0, *edges, 320])
    assert page.locator("[name=q]").bounding_box()["width"] >= 140
