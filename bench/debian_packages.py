"""The Debian source packages that the benchmarks check with no hint."""

import shutil
from pathlib import Path

import debian
from process import output_of

NAMES = ["cjson", "jansson", "libyaml", "libspng", "giflib", "libogg", "xxhash", "lz4", "cmark",
         "hiredis", "lua5.4", "original-awk", "http-parser", "bzip2", "gzip"]

NEEDED = ["autoconf", "automake", "libtool", "bison", "meson", "zlib1g-dev", "libssl-dev",
          "libreadline-dev", "libtool-bin",
          "liblua5.4-dev"]  # Debian's Lua includes a header that only its packaging makes


def make_clone(package: str, sources: Path, clone: Path) -> None:
    """Makes a git repository whose one commit is the package."""
    shutil.copytree(debian.fetch_source(package, sources), clone, symlinks=True,
                    ignore=shutil.ignore_patterns(".pc"))
    output_of(["git", "init", "--quiet"], cwd=clone)
    output_of(["git", "add", "--all", "--force"], cwd=clone)
    output_of(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit",
               "--quiet", "--no-gpg-sign", "--message", package], cwd=clone)
