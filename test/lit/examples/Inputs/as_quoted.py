"""as_quoted.py PAGE WORDS [START...]: fails unless stdin has, in order, each line of the page's first
fenced block with these words, but for lines with such a start.
Counts, seeds, process ids, commits and clang's version may differ."""

import re
import sys
from pathlib import Path


def steady_lines(text):
    text = re.sub(r"\d+(?= calls| inputs|==)|(?<=seed )\d+|(?<=HEAD \()\w+|(?<=clang )[\d.]+", "N", text)
    return [" ".join(line.split()) for line in text.splitlines()
            if line.strip() and not line.startswith("$ ")]


page, words, *starts = sys.argv[1:]
block = next(block for block in Path(page).read_text().split("```")[1::2] if words in block)
output = sys.stdin.read()
printed = iter(steady_lines(output))
for line in steady_lines(block):
    if not line.startswith(tuple(starts)) and line not in printed:
        sys.exit(f"{output}\n{page} quotes a line that was not printed: {line}")
