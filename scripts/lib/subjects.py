"""The real programs of scripts/real-programs: their files, their mark, and the edits made."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import debian
from process import ROOT, Failure, output_of
from shadow_build import make

Files = dict[str, bytes]


@dataclass(frozen=True)
class Edit:
    file: str
    before: str
    after: str

    def apply(self, files: Files) -> Files:
        matches = files[self.file].count(self.before.encode())
        if matches != 1:
            raise Failure(f"this release of {self.file} has {self.before!r} {matches} times, "
                          f"not once; adapt the edit in {__file__}")
        edited = files[self.file].replace(self.before.encode(), self.after.encode())
        return {**files, self.file: edited}


@dataclass(frozen=True)
class Subject:
    package: str
    landmark: str  # a file that tells its source folder from any other
    gather: Callable[[Path, Path], Files]  # from the source folder and a scratch folder
    flags: Sequence[str]
    arguments: Callable[[int], list[str]]  # from the size of the run
    results: Callable[[str], str]  # stdout, less what varies from run to run
    target: str
    harmless: Sequence[Edit]  # includes the mark
    bug: Edit


def mark(file: str, definition: str) -> Edit:
    return Edit(file, definition, f"#include <twincall.h>\nTWINCALL_DIFF {definition}")


def read_files(paths: Sequence[Path]) -> Files:
    return {path.name: path.read_bytes() for path in paths}


def write_files(folder: Path, files: Files) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def gather_sqlite(source: Path, scratch: Path) -> Files:
    def amalgamate() -> None:
        debian.install("tcl", "make", "gcc")
        # SQLite's configure and makefile break on a source path with spaces.
        link = scratch / "source"
        link.unlink(missing_ok=True)
        link.symlink_to(source)
        output_of(["sh", "source/configure", "--disable-tcl"], cwd=scratch)
        output_of(["make", "TOP=source", "sqlite3.c"], cwd=scratch)

    make(scratch / "sqlite3.c", [str(source)], [source / "manifest"], amalgamate)
    return read_files([scratch / "sqlite3.c", scratch / "sqlite3.h", source / "test/speedtest1.c"])


def gather_lua(source: Path, _scratch: Path) -> Files:
    library = [path for path in source.glob("src/*.[ch]") if path.name not in ("lua.c", "luac.c")]
    files = read_files([*library, ROOT / "scripts/lua-host/host.c"])
    # Debian's luaconf.h includes this header, which its packaging generates.
    return {**files, "lua5.4-deb-multiarch.h": b'#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"\n'}


SQLITE = Subject(
    package="sqlite3",
    landmark="test/speedtest1.c",
    gather=gather_sqlite,
    flags=[],
    arguments=lambda size: ["--memdb", "--verify", "--size", str(size)],
    results=lambda stdout: re.sub(r" +\d+\.\d{3}s$", "", stdout, flags=re.MULTILINE),
    target="sqlite3_step",
    harmless=[
        mark("sqlite3.c", "SQLITE_API int sqlite3_step(sqlite3_stmt *pStmt){"),
        # The retries are counted down instead of up.
        Edit("sqlite3.c", "int cnt = 0;             /* Counter to prevent infinite loop",
             "int cnt = SQLITE_MAX_SCHEMA_RETRY; /* Counter to prevent infinite loop"),
        Edit("sqlite3.c", "&& cnt++ < SQLITE_MAX_SCHEMA_RETRY ){", "&& cnt-- > 0 ){"),
    ],
    # The binary search within a page of a table b-tree gives up one cell early.
    bug=Edit("sqlite3.c", "if( lwr>upr ){ c = -1; break; }", "if( lwr>=upr ){ c = -1; break; }"),
)

LUA = Subject(
    package="lua5.4",
    landmark="src/lapi.c",
    gather=gather_lua,
    flags=["-DLUA_USE_LINUX", "-I."],
    arguments=lambda size: [str(ROOT / "scripts/lua-host/jobs.lua"), str(400 * size)],
    results=lambda stdout: stdout,
    target="lua_pcallk",
    harmless=[
        mark("lapi.c", "LUA_API int lua_pcallk ("),
        Edit("lapi.c", "- (nargs+1);  /* function to be called */", "- nargs - 1;"),
    ],
    # The remainder gets the wrong sign, but only if the divisor is negative.
    bug=Edit("lvm.c", "if (r != 0 && (r ^ n) < 0)", "if (r < 0)"),
)

SUBJECTS = {"sqlite": SQLITE, "lua": LUA}
