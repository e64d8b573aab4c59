"""Renders the Markdown with GitHub's own parser."""

import subprocess
from html.parser import HTMLParser

from reports import ODD, ODD_AS_SHOWN, convert, full_report


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.open_tags, self.tags, self.text, self.prose = [], [], "", ""
        extensions = [word for name in ("table", "autolink", "strikethrough") for word in ("-e", name)]
        self.feed(subprocess.check_output(["cmark-gfm", "--unsafe", *extensions], input=markdown,
                                          encoding="utf-8"))
        assert not self.open_tags, self.open_tags

    def handle_starttag(self, tag, attributes):
        self.open_tags.append(tag)
        self.tags += [tag] if tag != "code" else []

    def handle_endtag(self, tag):
        assert self.open_tags.pop() == tag

    def handle_data(self, data):
        self.text += data
        self.prose += data if "code" not in self.open_tags else ""


plain = Rendered(convert(full_report(), "markdown"))
print(plain.text)

for extra in (ODD, "\n\n# a\n```\n````\n</details>\n- b\n> c\n\n    d\n"):
    odd = Rendered(convert(full_report(extra), "markdown"))
    assert odd.tags == plain.tags, (odd.tags, plain.tags)
    # GitHub adds mentions, issue links, emoji and formulas afterwards, to all that is not code.
    assert not any(mark in odd.prose for mark in ("@", "#", ":smile", "$", "www")), odd.prose
text = Rendered(convert(full_report(ODD), "markdown")).text
for start in ("queue_pop(q);", "Summed in another order", "twincall_assume(q->size > 1);", "queue_save"):
    assert start + ODD_AS_SHOWN in text, start

for extra in ("", "é" * 5000, "`" * 5000):
    huge = full_report(extra)
    for key in ("findings", "accepted", "waivers", "fixes", "proposals", "targets", "lines_not_run", "notes"):
        huge[key] *= 20 if extra else 2000
    markdown = convert(huge, "markdown")
    assert len(markdown.encode()) <= 65536, len(markdown.encode())
    text = Rendered(markdown).text
    assert "more did not fit" in text and "narrows its own check" in text and "Configuration" in text
    assert "3fa91c2e" in text or "`" in extra
