"""generate.py FOLDER VERSION PROGRAM...: writes the man pages and shell completions of these programs."""

import shutil
import sys
from pathlib import Path

import completion
from man_pages import man_page, page_name
from usage import ask

SHELLS = {
    "shells/bash-completion/completions/{}": completion.bash,
    "shells/zsh/site-functions/_{}": completion.zsh,
    "shells/fish/vendor_completions.d/{}.fish": completion.fish,
}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def main(folder: Path, version: str, programs: list[Path]) -> None:
    usages = [ask(program) for program in programs]
    names = [page_name(usage) for usage in usages]
    for part in "man", "shells":  # so that a command that is gone leaves no page
        shutil.rmtree(folder / part, ignore_errors=True)
    for name, usage in zip(names, usages):
        for page in usage, *usage.commands:
            write(folder / f"man/man1/{page_name(page)}.1", man_page(page, version, names))
        for pattern, script in SHELLS.items():
            write(folder / pattern.format(name), "\n".join(script(usage)) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], [Path(word) for word in sys.argv[3:]])
