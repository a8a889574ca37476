"""Zips the Windows programs with the libraries that they load, the licences and the manual.

usage: package.py BUILD_FOLDER LIBRARY_FOLDER OUTPUT_FOLDER
"""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ("simplay.exe", "simbake.exe", "simbake-assimp.exe")
WEB_PLAYER = Path("share/simbake/simplay.js")  # in the Linux build, which is where the zip goes
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")  # for the player, where Windows' own are missing
# What every Windows 10 has. Its C runtime is the `api-ms-win` set.
SYSTEM = re.compile(
    r"api-ms-win-.*|ucrtbase|(advapi|gdi|imm|kernel|ole|oleaut|shell|user|ws2_|wsock)32|"
    r"bcrypt|setupapi|shlwapi|version|winmm"
)
# Source packages that only the tests link, and Debian packages that are compiled or copied in.
NOT_SHIPPED = {"cmocka"}
TAKEN_IN = ("libstb-dev", "libutfcpp-dev", "mingw-w64-common", "gcc-mingw-w64-base", "fonts-dejavu-core")

Files = dict[str, Path]  # by name in the zip


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def with_libraries(programs: list[Path], folders: list[Path]) -> Files:
    available = {path.name.lower(): path for folder in folders for path in folder.glob("*.dll")}
    files: Files = {}
    pending = list(programs)
    while pending:
        path = pending.pop()
        files[path.name] = path
        for name in re.findall(r"DLL Name: (\S+)", output_of("x86_64-w64-mingw32-objdump", "-p", path)):
            if SYSTEM.fullmatch(Path(name.lower()).stem):
                continue
            if name.lower() not in available:
                sys.exit(f"{path.name} needs {name}, which is neither Windows' own nor among the libraries")
            if available[name.lower()].name not in files:
                pending.append(available[name.lower()])
    return files


def files_below(folder: Path, name: str) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file())
    wanted = (path for path in paths if not {".simbake", "__pycache__"} & set(path.relative_to(folder).parts))
    return {f"{name}/{path.relative_to(folder)}": path for path in wanted}


def conda_licences(prefix: Path, shipped: Files) -> Files:
    files: Files = {}
    for record in (json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")):
        if any(prefix / file in shipped.values() for file in record["files"]):
            folder = Path(record["extracted_package_dir"]) / "info/licenses"
            found = files_below(folder, f"licences/{record['name']}-{record['version']}")
            if not found:
                sys.exit(f"{folder} is gone from micromamba's cache; remove {prefix.parent} and run this again")
            files |= found
    return files


def debian_licences(sources: Path) -> Files:
    """Debian's summaries refer to the common licences by name, so those go along."""
    summaries = {path.parents[1].name: path for path in sources.glob("*/debian/copyright")}
    summaries |= {name: Path("/usr/share/doc", name, "copyright") for name in TAKEN_IN}
    files: Files = {}
    for name, path in summaries.items():
        if name.split("-")[0] in NOT_SHIPPED:
            continue
        files[f"licences/{name}.txt"] = path
        for common in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", path.read_text(errors="replace")):
            if Path(common).is_file():
                files[f"licences/common-licenses/{Path(common).name}.txt"] = Path(common)
    return files


def stripped(program: Path, folder: Path) -> Path:
    output_of("x86_64-w64-mingw32-strip", "-o", folder / program.name, program)
    return folder / program.name


def write_zip(path: Path, files: Files) -> None:
    partial = path.with_suffix(".partial")
    with zipfile.ZipFile(partial, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(f"{path.stem}/{name}"), files[name].read_bytes(), zipfile.ZIP_DEFLATED)
    partial.replace(path)


def main(build: Path, libraries: Path, output: Path) -> None:
    version = re.findall(r"CMAKE_PROJECT_VERSION:STATIC=(.*)", (build / "CMakeCache.txt").read_text())[0]
    path = output / f"simbake-{version}-win64.zip"
    with tempfile.TemporaryDirectory() as scratch:
        programs = [stripped(build / "bin" / name, Path(scratch)) for name in PROGRAMS]
        files = with_libraries(programs, [libraries / "conda/Library/bin", libraries / "debian/bin"])
        files |= conda_licences(libraries / "conda", files) | debian_licences(libraries / "sources")
        files |= files_below(ROOT / "docs", "docs") | files_below(ROOT / "pipelines", "pipelines")
        files |= {"LICENSE.txt": ROOT / "LICENSE", "README.txt": ROOT / "cmake/windows/README.txt", FONT.name: FONT}
        files |= {name: ROOT / name for name in ("README.md", "CHANGELOG.md")}
        if (output / WEB_PLAYER).exists():
            files[WEB_PLAYER.name] = output / WEB_PLAYER
        write_zip(path, files)
    print(f"{path}: {path.stat().st_size / 1e6:.1f} MB in {len(files)} files")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
