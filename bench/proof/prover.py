"""Runs the prover alone on two revisions of one file: no worker is built, and nothing is searched."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from process import output_of

# As docs/design/check-protocol.md has them.
FLAGS = ["-c", "-emit-llvm", "-g", "-O1", "-Xclang", "-disable-llvm-passes",
         "-fsanitize=address,undefined,fuzzer-no-link", "-fno-sanitize=function,vptr,object-size",
         "-U_FORTIFY_SOURCE", "-ffile-compilation-dir=.", "-D__LINE__=9999", "-w"]


@dataclass(frozen=True)
class Answer:
    has_change: bool
    unproved: dict[str, str]  # from a name to the reason


class Prover:
    def __init__(self, twincall: Path) -> None:
        self.clang = output_of([twincall, "config", "--cc"]).strip()
        self.plugin = twincall.parents[1] / "lib/twincall/twincall-pass.so"

    def compile(self, tree: Path, name: str, flags: Sequence[str], bitcode: Path) -> None:
        output_of([self.clang, *flags, *FLAGS, name, "-o", bitcode], cwd=tree)

    def ask(self, old: Path, new: Path, seconds: int) -> Answer:
        plan, answer = new.with_suffix(".plan"), new.with_suffix(".answer")
        plan.write_text(json.dumps({"old": [str(old)], "new": [str(new)], "functions": [],
                                    "header_names": None, "analysis": str(answer),
                                    "proof": {"seconds": seconds}}))
        output_of([self.clang, "-c", "-x", "c", "/dev/null", "-o", "/dev/null", "-g", "-O1",
                   f"-fpass-plugin={self.plugin}"], env={"TWINCALL_PLAN": str(plan)})
        fields = json.loads(answer.read_text())
        return Answer(bool(fields["probes"]),
                      {gap["name"]: gap["reason"] for gap in fields["unproved"]})
