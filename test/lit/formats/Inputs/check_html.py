"""Looks at the page in Chromium. Writes into the current folder."""

from pathlib import Path

from browser import show, start
from reports import ODD, ODD_AS_SHOWN, convert, full_report

# The lowest contrast, as WCAG defines it, of any text on the page against what lies behind it.
LOWEST_CONTRAST = """
  const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => c / 255)
    .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = e => (c => c == 'rgba(0, 0, 0, 0)' ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
  return Math.min(...[...document.querySelectorAll('main *')]
    .filter(e => [...e.childNodes].some(n => n.nodeType == Node.TEXT_NODE && n.data.trim()))
    .map(e => luminance(getComputedStyle(e).color) / luminance(behind(e))).map(r => Math.max(r, 1 / r)));"""


def find(selector):
    return browser.find_element("css selector", selector)


def evaluate(expression, *arguments):
    return browser.execute_script(f"return {expression}", *arguments)


def tags():
    return evaluate("[...document.querySelectorAll('*')].map(e => e.tagName + e.getAttributeNames())")


def is_in_view(selector):
    return evaluate("(r => r.top >= 0 && r.top < innerHeight)(arguments[0].getBoundingClientRect())", find(selector))


def check_layouts():
    backgrounds = set()
    for page, width, scheme in [("plain.html", 1200, "light"), ("plain.html", 360, "dark"), ("odd.html", 360, "light")]:
        show(browser, page, width, scheme)
        assert evaluate("document.documentElement.scrollWidth") <= width, (page, width)
        assert browser.execute_script(LOWEST_CONTRAST) >= 4.5, scheme
        old, new = find(".sides .old").rect, find(".sides .new").rect
        assert old["y"] == new["y"] and old["x"] + old["width"] <= new["x"]
        colours = {find(f"#diff tr{kind}").value_of_css_property("background-color")
                   for kind in (".added.ran", ".added.idle", ".added:not(.ran, .idle)", ".removed", ".context")}
        assert len(colours) == 5, colours
        backgrounds.add(find("body").value_of_css_property("background-color"))
    assert len(backgrounds) == 2


def check_links():
    show(browser, "plain.html", height=400)
    assert evaluate("[...document.links].every(a => document.getElementById(a.hash.slice(1)))")
    find("#finding-3fa91c2e .place a").click()
    assert is_in_view("#at-3fa91c2e") and not is_in_view("#finding-3fa91c2e")
    find("#at-3fa91c2e a").click()
    assert is_in_view("#finding-3fa91c2e")


def check_plot():
    """Of 4 lines, 2 had run after 10 of the 30 seconds, and 3 after 20."""
    show(browser, "plain.html")
    for seconds, lines in [(10, 2), (20, 3)]:
        covered = [evaluate("arguments[0].isPointInFill(new DOMPoint(arguments[1], arguments[2]))",
                            find(".plot .area"), seconds / 30 * 100, 100 - (lines + step) * 25) for step in (-0.1, 0.1)]
        assert covered == [True, False], (seconds, covered)


def check_odd_text():
    show(browser, "plain.html")
    expected = tags()
    show(browser, "odd.html")
    assert tags() == expected
    for selector in (".witness", ".sides .old", ".why", "#waivers code", "#diff tr.removed", ".target code"):
        assert ODD_AS_SHOWN in find(selector).get_property("textContent"), selector
    assert evaluate("document.scripts.length + performance.getEntriesByType('resource').length") == 0


Path("plain.html").write_text(convert(full_report(), "html"), "utf-8")
Path("odd.html").write_text(convert(full_report(ODD + "w" * 300), "html"), "utf-8")
with start() as browser:
    check_layouts()
    check_links()
    check_plot()
    check_odd_text()
    show(browser, "plain.html")
    for fold in browser.find_elements("css selector", "details:not([open]) summary"):
        fold.click()
    print(find("body").text)
    print("marked:", *(mark.text for mark in browser.find_elements("css selector", "#finding-3fa91c2e > dl mark")))
    assert browser.get_log("browser") == []
