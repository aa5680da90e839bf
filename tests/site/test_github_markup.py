"""What GitHub shows beyond plain Markdown: maths, emoji, media, HTML headings and short links."""

import io

import pytest
from PIL import Image

from kbpublic.site.assemble import assemble_site
from kbpublic.slice.model import PublicFile, SiteSettings, Slice
from site_checks import ParsedPage, dead_links, part


def html(text):
    files = {"knowledge/a.md": PublicFile("knowledge/a.md", text.encode(), ("personal",))}
    site = assemble_site(Slice(SiteSettings(), files), lambda _: None)
    return site.linker.body(site.tree.pages["knowledge/a.md"])


def tags(text):
    return [tag for tag, _ in ParsedPage(html(text)).tags]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("$f[i](x)$", "f[i](x)"),
        ("$a*b + c*d$", "a*b+c*d"),
        (r"$$\{1 \\ 2\}$$", "{12}"),
        ("$$\na\n=\nb\n$$", "a=b"),
        ("So:\n$$\na\n- b\n$$", "So: a−b"),
        ("> $$\n> a\n> =\n> b\n> $$", "a=b"),
        ("```math\nx^2\n```", "x2"),
        ("$`x_1`$", "x1"),
        ("the $n$th, <b>$5</b>", "the nth, $5"),
        ("$50% + x$", "50%+x"),
        ("$$\\begin{aligned}a&=b\\\\c&=d\\end{aligned}$$", "a=bc=d"),
        (r"$\text{<script>alert(1)</script>}$", "<script>alert(1)</script>"),
        (r"$\href{javascript:alert(1)}{x} \style{color:red}{y} \class{md-header}{z}$", "xyz"),
    ],
)
def test_formulas(text, shown):
    page = ParsedPage(html(text))
    assert page.text == shown
    assert [tag for tag, _ in page.tags].count("math") == 1
    assert not {tag for tag, _ in page.tags} & {"em", "h1", "a", "li", "script"}
    assert not any(given.keys() & {"href", "style", "class"} for _, given in page.tags)


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, or $10 a year.",
        "From $5-$10, US$3 or 4$, and 100$ и 200$.",
        "$5 here, but over there 6$.",
        "Use $HOME/$USER, ${A}:${B}, $PROFILE and $PATH:$(pwd).",
        "Prices ($) and costs ($): $$ or $$, even $$$.",
        r"$\frac{1$, $x^$, $\nonesuch{x}$ and $\left( a$",
        r"$\def\a{\b\b}\def\b{\a\a}\a$",
        "$" + "{" * 2000 + "x" + "}" * 2000 + "$",
        "At 10:100:30, std::x::y has a :name: and a:smile:",
    ],
    ids=lambda text: text[:30],
)
def test_what_is_no_formula_or_code_is_shown_as_typed(text):
    assert tags(text) == ["p"]
    assert ParsedPage(html(text)).text == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (":rocket::+1: `:rocket:` :white_check_mark:", "🚀👍 <code>:rocket:</code> ✅"),
        ("## :rocket: Go", '<h2 id="rocket-go">🚀 Go'),
        ("## 1️⃣ Step", '<h2 id="1\ufe0f\u20e3-step"><span id="1\ufe0f-step">'),
        ("<h2 align=center onclick=x>A <i>b</i></h2>", '<h2 id="a-b" align="center">A <i>b</i>'),
        ("<h2>A</h2>\n\n## A", '<h2 id="a-1">A'),
        ("~~http://example.com~~.", '<s><a href="http://example.com">http://example.com</a></s>.'),
        ("~~http://e.com/~a~~", '<s><a href="http://e.com/~a">'),
        ("cp <source> <video> x", "cp &lt;source&gt; &lt;video&gt; x"),
        ("<video src=https://e.com/a.mp4 autoplay>\n\nOn", '"metadata"></video><a href="https:'),
        ('<picture><source srcset="//e.com/a.png 2x"></picture>', "<source></picture>"),
    ],
)
def test_markup(text, expected):
    assert expected in html(text)


def png():
    Image.new("RGB", (2, 2)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def test_the_cut_and_the_site_read_alike(canon):
    same = (
        '---\ntitle: "Why <img src=x> is risky"\n---\n'
        "$f[i](x)$ and $g[j](y/2)$\n\n$$\nh[k](z)\n$$\n\n- a\n\n<!-- -->\n\n- b\n"
    )
    hidden = [
        "$5 <!-- hush --> and 6$",
        "$a<!-- hush -->b$",
        "$a %%hush%% b$",
        "$$\na\n<!-- hush -->\n$$",
        "$5 [one](personal/hush.md) $6",
        "$x[two](hush)$",
        "$x[three](../../hush)$",
        '$x[four](gone "hush")$',
        "$a [five$ b](hush.md)",
        "[six $(0,1]$](hush.md)",
        "$x[seven][r]$\n\n[r]: hush.md",
        "$x<a href=hush>eight</a>$",
        ":   [on two\n    lines](hush.md)",
        "[nine](hush) [ten](pair)",
        '<video src="personal/hush.mp4" title="hush">eleven</video>',
        "$a <!-- public-cut --> hush$",
    ]
    media = (
        '<picture>\n<source media="(prefers-color-scheme: dark)" srcset="d.png, d2.png 2x">\n'
        '<source srcset="personal/hush.png">\n<img src="l.png">\n</picture>\n\n'
        '<video src="v.mp4" poster="p.png"></video> <audio><source src="a.mp3"></audio>\n\n'
        '<video poster="personal/hush.png" src="v.mp4"></video>\n\n'
        "![](v.mp4) ![](d.png#gh-dark-mode-only)\n"
    )
    pictures = ("d.png", "d2.png", "l.png", "p.png", "personal/hush.png")
    sounds = ("v.mp4", "a.mp3", "personal/hush.mp4")
    canon.write(dict.fromkeys(pictures, png()) | dict.fromkeys(sounds, b"\0\0\0\x08free"))
    canon.write(dict.fromkeys(("hush.md", "pair/README.md"), "DO NOT PUBLISH\n"))
    canon.write({"same.md": same, "hidden.md": "\n\n".join(hidden), "media.md": media})
    canon.write({"rye.md": "<h2>Flour</h2>\n\n<!-- public-cut -->\n", "pair.md": "# Pair\n"})
    canon.write({"short.md": "[rye](rye) [r][r] <a href='./rye/'>a</a>\n\n[r]: rye#flour\n"})
    canon.build()

    files, site = canon.slice(), canon.out / "site"
    assert files["same.md"].decode() == same
    assert b"hush" not in canon.public_bytes()
    assert b"nine ten\n\neleven\n" in files["hidden.md"]
    assert (
        files["short.md"] == b"[rye](rye.md) [r][r] <a href='rye.md'>a</a>\n\n[r]: rye.md#flour\n"
    )
    assert dead_links(site) == []

    def article(name):
        return part(site, f"knowledge/{name}", "<article", "</article>")

    assert "Why <img src=x> is risky" in article("same").text
    assert [tag for tag, _ in article("same").tags if tag in ("ul", "math")] == [
        *["math"] * 3,
        *["ul"] * 2,
    ]
    assert "../../knowledge/rye/#flour" in article("short").links
    shown = [
        (tag, *(value.replace("../../knowledge/", "") for value in values if value))
        for tag, given in article("media").tags
        if any(values := [given.get(name) for name in ("srcset", "src", "poster")])
    ]
    assert shown == [
        ("source", "d.png, d2.png 2x"),
        ("img", "l.png"),
        ("video", "v.mp4", "p.png"),
        ("source", "a.mp3"),
        ("video", "v.mp4"),
        ("video", "v.mp4"),
        ("img", "d.png"),
    ]
    assert any(given.get("class") == "kb-only-dark" for _, given in article("media").tags)
    assert {"d2.png", "p.png"} <= files.keys()
