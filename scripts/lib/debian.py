"""Third-party code comes from Debian when it is needed, so that none of it is in the repository."""

import getpass
import re
import tempfile
from pathlib import Path

from process import ROOT, Argv, Failure, output_of

APT = Path("/etc/apt")


def install(*packages: str) -> None:
    output_of([ROOT / "scripts/install-packages", *packages])


def write_source_lists(folder: Path) -> None:
    """Copies the machine's Debian entries, in either of apt's formats, as entries for sources."""
    lists = [path for path in (APT / "sources.list", *APT.glob("sources.list.d/debian*"))
             if path.is_file()]
    if not lists:
        raise Failure(f"{APT} names no Debian archive; pass a source folder instead (see --help)")
    folder.mkdir()
    for path in lists:
        text = re.sub(r"^deb(?=\s)", "deb-src", path.read_text(), flags=re.MULTILINE)
        text = re.sub(r"^Types:.*", "Types: deb-src", text, flags=re.MULTILINE)
        (folder / path.name).write_text(text)


def fetch_source(package: str, folder: Path) -> Path:
    """Unpacks a source package, with Debian's patches, unless an earlier run has done so."""
    unpacked = folder / package
    if unpacked.is_dir():
        return unpacked
    print(f"Fetching Debian's source of {package}", flush=True)
    install("dpkg-dev")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        # apt gets a state of its own, so this needs no root and changes nothing on the machine.
        scratch = Path(name)
        write_source_lists(scratch / "sources")
        (scratch / "lists/partial").mkdir(parents=True)
        (scratch / "download").mkdir()
        settings = {"Dir::Etc::SourceList": "/dev/null",
                    "Dir::Etc::SourceParts": scratch / "sources",
                    "Dir::State::Lists": scratch / "lists", "Dir::Cache": scratch,
                    "APT::Sandbox::User": getpass.getuser()}
        apt_get: Argv = ["apt-get", *(f"-o{key}={value}" for key, value in settings.items())]
        output_of([*apt_get, "update"])
        output_of([*apt_get, "source", "--only-source", package], cwd=scratch / "download")
        next(path for path in (scratch / "download").iterdir() if path.is_dir()).rename(unpacked)
    return unpacked


def source_folder(given: Path | None, package: str, landmark: str, cache: Path) -> Path:
    """The folder that the user gave, or else Debian's source. It must hold the file landmark."""
    folder = given.resolve() if given else fetch_source(package, cache)
    if not (folder / landmark).is_file():
        raise Failure(f"{folder} is not the source of {package}: it has no {landmark}")
    return folder
