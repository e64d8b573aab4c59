"""Ground truth without twincall: one program, linked to the original and to an edited library."""

import os
import subprocess
import tempfile
from pathlib import Path

from libraries import Library
from process import Failure, output_of, run
from syntax import Edit

ORACLES = Path(__file__).resolve().parent / "oracles"
FLAGS = ["-O0", "-fsanitize=address"]
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "symbolize=0:allocator_may_return_null=1:hard_rss_limit_mb=1024",
}
# The originals need a small part of each. Processor time does not depend on the machine's load.
LIMITS = ["--cpu=3", f"--fsize={64 << 20}", "--core=0"]

SAME, INVALID = "same", "does not compile"


class Oracle:
    def __init__(self, clang: str, library: Library, original: Path, configured: Path,
                 folder: Path) -> None:
        self.clang, self.library, self.folder = clang, library, folder
        self.flags = library.flags(configured)
        folder.mkdir(exist_ok=True)
        self.main = folder / "oracle.o"
        output_of([clang, *FLAGS, "-I", original, *library.includes(configured),
                   "-c", ORACLES / f"{library.name}.c", "-o", self.main])
        self.objects = {name: folder / f"{Path(name).name}.o"
                        for name in library.compiled_paths(original)}
        for name, path in self.objects.items():
            output_of([clang, *FLAGS, *self.flags, "-c", original / name, "-o", path])
        status, self.expected = self.link_and_run(self.objects)
        if status != 0 or self.link_and_run(self.objects) != (0, self.expected):
            raise Failure(f"{folder / 'oracle'} fails or varies on the original {library.name}")

    def link_and_run(self, objects: dict[str, Path]) -> tuple[int, bytes]:
        program = self.folder / "oracle"
        output_of([self.clang, *FLAGS, self.main, *objects.values(), "-lm", "-o", program])
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
            status = subprocess.call(["prlimit", *LIMITS, program], cwd=scratch, stdout=output,
                                     stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                     env={**os.environ, **SANITIZER_OPTIONS})
            output.seek(0)
            return status, output.read()

    def compare(self, edit: Edit, tree: Path) -> str:
        """SAME, INVALID, or the way in which the edited tree differs."""
        name, edited = edit.source.name, self.folder / "edited.o"
        if run([self.clang, *FLAGS, *self.flags, "-c", tree / name,
                "-o", edited]).returncode != 0:
            return INVALID
        status, output = self.link_and_run({**self.objects, name: edited})
        if status == 0:
            return SAME if output == self.expected else "output"
        if output == self.expected:
            return "leak"
        return "crash or hang" if self.expected.startswith(output) else "output"
