"""The libraries under test, and where their files lie in Debian's source packages."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import debian


@dataclass(frozen=True)
class Library:
    name: str  # also that of its oracle
    package: str
    folder: str  # as below /usr/include, so that the oracle's #include works in both places
    code: Sequence[str]  # the files that are compiled and edited
    headers: Sequence[str] = ()
    implementation_macro: str | None = None
    dialect: Sequence[str] = ()  # without which it is not defined C; the oracle has it too

    def code_paths(self) -> list[str]:
        return [str(Path(self.folder, name)) for name in self.code]

    def flags(self) -> list[str]:
        """What makes clang compile one of its files. twincall is told only the dialect."""
        macro = [f"-D{self.implementation_macro}"] if self.implementation_macro else []
        return ["-w", "-Werror=implicit-function-declaration", *macro, *self.dialect, "-x", "c"]

    def copy_to(self, tree: Path, downloads: Path) -> None:
        source = debian.source_folder(None, self.package, self.code[0], downloads)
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
]
