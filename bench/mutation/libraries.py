"""The libraries and programs under test, and where their files lie in Debian's source packages."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import debian


@dataclass(frozen=True)
class Build:
    """Of a package that twincall gets whole, with its own build and tests."""
    configure: Sequence[str]
    tests: Sequence[Sequence[str]]
    others: Sequence[str]  # patterns of the files that the oracle needs beside the edited ones
    includes: Sequence[str] = ()
    macros: Sequence[str] = ()


def cmake_build(options: Sequence[str], others: Sequence[str], includes: Sequence[str],
                macros: Sequence[str] = ()) -> Build:
    return Build(["cmake", "-S", ".", "-B", "out", *options],
                 [["cmake", "--build", "out"],
                  ["ctest", "--test-dir", "out", "--timeout", "60", "--stop-on-failure"]],
                 others, includes, macros)


@dataclass(frozen=True)
class Library:
    name: str  # also that of its oracle
    package: str
    folder: str  # as below /usr/include, so that the oracle's #include works in both places
    code: Sequence[str]  # the files that are compiled and edited
    headers: Sequence[str] = ()
    implementation_macro: str | None = None
    dialect: Sequence[str] = ()  # without which it is not defined C; the oracle has it too
    build: Build | None = None

    def code_paths(self) -> list[str]:
        return [str(Path(self.folder, name)) for name in self.code]

    def compiled_paths(self, tree: Path) -> list[str]:
        others = (path for pattern in (self.build.others if self.build else [])
                  for path in sorted(tree.glob(pattern)))
        return list(dict.fromkeys([*self.code_paths(), *(str(path.relative_to(tree)) for path in others)]))

    def includes(self, configured: Path) -> list[str]:
        return [f"-I{configured / folder}" for folder in (self.build.includes if self.build else [])]

    def flags(self, configured: Path) -> list[str]:
        """What makes clang compile one of its files. twincall is told only the dialect."""
        macros = [*filter(None, [self.implementation_macro]), *(self.build.macros if self.build else [])]
        return ["-w", "-Werror=implicit-function-declaration", *(f"-D{macro}" for macro in macros),
                *self.includes(configured), *self.dialect, "-x", "c"]

    def copy_to(self, tree: Path, downloads: Path) -> None:
        source = debian.source_folder(None, self.package, self.code[0], downloads)
        if self.build:
            shutil.copytree(source, tree, ignore=shutil.ignore_patterns(".pc"), dirs_exist_ok=True)
            return
        (tree / self.folder).mkdir(parents=True, exist_ok=True)
        for name in (*self.code, *self.headers):
            shutil.copyfile(source / name, tree / self.folder / name)


LIBRARIES = [
    Library("cjson", "cjson", "cjson", ["cJSON.c", "cJSON_Utils.c"], ["cJSON.h", "cJSON_Utils.h"]),
    Library("http_parser", "http-parser", ".", ["http_parser.c"], ["http_parser.h"]),
    Library("sds", "hiredis", "hiredis", ["sds.c"], ["sds.h", "sdsalloc.h"]),
    Library("stb_image_write", "libstb", "stb", ["stb_image_write.h"],
            implementation_macro="STB_IMAGE_WRITE_IMPLEMENTATION", dialect=["-fwrapv"]),
    Library("stb_rect_pack", "libstb", "stb", ["stb_rect_pack.h"],
            implementation_macro="STB_RECT_PACK_IMPLEMENTATION"),
    Library("jansson", "jansson", ".", ["src/load.c", "src/dump.c", "src/value.c"],
            build=cmake_build(["-DJANSSON_BUILD_DOCS=OFF"], ["src/*.c"],
                              ["out/include", "out/private_include"], ["HAVE_CONFIG_H"])),
    Library("libyaml", "libyaml", ".", ["src/scanner.c", "src/parser.c", "src/emitter.c"],
            build=cmake_build([], ["src/*.c"], ["include", "out/include"], ["HAVE_CONFIG_H"])),
    Library("cmark", "cmark", ".", ["src/blocks.c", "src/inlines.c", "src/html.c"],
            build=cmake_build(["-DCMARK_STATIC=OFF"], ["src/[!m]*.c", "src/man.c"], ["src", "out/src"])),
    Library("libogg", "libogg", ".", ["src/bitwise.c", "src/framing.c"],
            build=cmake_build([], [], ["include", "out/include"])),
    Library("bzip2", "bzip2", ".", ["bzip2.c", "bzlib.c"],
            build=Build(["true"], [["make", "bzip2"], ["make", "test"]],
                        ["blocksort.c", "*compress.c", "*table.c", "huffman.c"], ["."],
                        ["main=program_main"])),
]
