"""The test format. It has a module of its own because lit pickles it for the workers."""

import shlex
from pathlib import Path

import lit.formats
import lit.Test
import lit.TestRunner

LEVELS = ("-O0", "-O2")


def quoted_paths(test):
    """lit pastes its paths in bare, which breaks in a checkout whose name has a space."""
    source = Path(test.getSourcePath())
    _, temporary = lit.TestRunner.getTempPaths(test)
    paths = {"s": source, "S": source.parent, "t": f"{temporary}.tmp"}
    return [(f"%{name}\\b", shlex.quote(str(path))) for name, path in paths.items()]


class LevelTest(lit.formats.ShTest):
    """A shell test that runs once for each optimisation level if it uses %opt."""

    def execute(self, test, litConfig):
        uses_level = b"%opt" in Path(test.getSourcePath()).read_bytes()
        for level in LEVELS if uses_level else LEVELS[:1]:
            result = lit.TestRunner.executeShTest(
                test, litConfig, False, [(r"%opt\b", level), *quoted_paths(test)])
            if result.code != lit.Test.PASS:
                break
        return result
