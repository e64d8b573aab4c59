"""The test format. It has a module of its own because lit pickles it for the workers."""

import re
import shlex
from pathlib import Path

import lit.formats
import lit.Test
import lit.TestRunner

LEVELS = ("-O0", "-O2")
SEEDS_OF_A_SEARCH = 3
SEARCH = re.compile(rb"%check|%fuzz|twincall (check|fuzz|repair)")


def quoted_paths(test):
    """lit pastes its paths in bare, which breaks in a checkout whose name has a space."""
    source = Path(test.getSourcePath())
    _, temporary = lit.TestRunner.getTempPaths(test)
    paths = {"s": source, "S": source.parent, "t": f"{temporary}.tmp"}
    return [(f"%{name}\\b", shlex.quote(str(path))) for name, path in paths.items()]


def has_false_finding(result):
    """The command that failed is twincall itself, and it says that the revisions diverge."""
    last = result.output.rpartition("# executed command: ")[2]
    return re.match(r"\S*twincall ", last) is not None and "exit status: 1\n" in last


class LevelTest(lit.formats.ShTest):
    """A shell test that runs once for each optimisation level if it uses %opt.

    A seed fixes a search on one machine only. So a short search that misses gets two more seeds,
    and lit lists it as FLAKYPASS. A false finding gets none. `--param seed=N` runs one seed alone.
    """

    def execute(self, test, litConfig):
        source = Path(test.getSourcePath()).read_bytes()
        levels = LEVELS if b"%opt" in source else LEVELS[:1]
        if "seed" in litConfig.params:
            return self.run(test, litConfig, levels, litConfig.params["seed"])
        result = self.run(test, litConfig, levels, 1)
        for seed in range(2, SEEDS_OF_A_SEARCH + 1):
            if result.code != lit.Test.FAIL or not SEARCH.search(source) or has_false_finding(result):
                break
            again = self.run(test, litConfig, levels, seed)
            if again.code == lit.Test.PASS:
                return lit.Test.Result(lit.Test.FLAKYPASS, result.output)
            result = again if has_false_finding(again) else result
        return result

    @staticmethod
    def run(test, litConfig, levels, seed):
        usual = test.config.substitutions
        test.config.substitutions = [*usual, (r"--seed[ =]1\b", f"--seed {seed}")]
        for level in levels:
            result = lit.TestRunner.executeShTest(
                test, litConfig, False, [(r"%opt\b", level), *quoted_paths(test)])
            if result.code != lit.Test.PASS:
                break
        test.config.substitutions = usual
        return result
