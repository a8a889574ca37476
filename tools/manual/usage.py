"""What a program says of itself. Its --help is printed from the tables that parse its flags, so it cannot be stale."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

FLAG_ROW = re.compile(r"  (?:(-\w), )?(--[\w-]+)(?: (\S+))?  +(.+)")
COMMAND_ROW = re.compile(r"  (\w+) +(.+)")


@dataclass
class Flag:
    letter: str  # such as "-o"; or empty
    name: str
    takes: str  # such as "SECONDS"; or empty
    help: str

    @property
    def spellings(self) -> list[str]:
        return [self.letter, self.name] if self.letter else [self.name]

    @property
    def choices(self) -> list[str]:
        """The words of a help whose clause is a list, as in 'keep (default), small or gpu'."""
        found = re.search(r"(?:^|: )((?:\w+, )+\w+ or \w+)(?:;|$)", re.sub(r" \(default.*?\)", "", self.help))
        return re.split(", | or ", found[1]) if found and self.takes else []

    @property
    def takes_folder(self) -> bool:
        return self.takes == "FOLDER"

    @property
    def takes_file(self) -> bool:
        return re.fullmatch(r"FILE|[A-Z]+\.\w+", self.takes) is not None


HELP = Flag("-h", "--help", "", "print the usage, and exit")
VERSION = Flag("", "--version", "", "print the version, and exit")


@dataclass
class Usage:
    words: list[str]  # such as ["simbake", "convert"]
    synopsis: str = ""  # what follows them
    summary: str = ""
    about: list[str] = field(default_factory=list)  # paragraphs
    groups: dict[str, list[Flag]] = field(default_factory=dict)
    examples: list[str] = field(default_factory=list)
    commands: list["Usage"] = field(default_factory=list)

    @property
    def flags(self) -> list[Flag]:
        """Each once, though several groups may offer it."""
        return list({flag.name: flag for group in self.groups.values() for flag in group}.values())


def flags_in(rows: str) -> list[Flag]:
    flags = []
    for row in re.sub(r"\n {8,}", "  ", rows).splitlines():  # the help of a long flag is on the next line
        found = FLAG_ROW.fullmatch(row)
        if not found:
            raise ValueError(f"not a flag: {row!r}")
        flags.append(Flag(*found.groups("")))
    return flags


def ask(program: Path, *command: str, summary: str = "") -> Usage:
    text = subprocess.run([program, *command, "--help"], capture_output=True, encoding="utf-8", check=True).stdout
    first, *blocks = text.rstrip("\n").split("\n\n")
    usage = Usage([program.stem, *command])
    usage.synopsis = first.removeprefix(f"usage: {' '.join(usage.words)}").strip()
    for block in blocks:
        title, _, rows = block.partition(":\n")
        if title == "Examples":
            usage.examples = [row.strip() for row in rows.splitlines()]
        elif rows.startswith("  -"):
            usage.groups[title] = flags_in(rows)
        elif block.startswith("  ") and not command:
            usage.commands = [ask(program, name, summary=said) for name, said in COMMAND_ROW.findall(block)]
        else:
            usage.about.append(block)
    opening = re.split(r"\.$|\.\s|, where ", usage.about[0])[0]
    usage.summary = summary or opening[0].lower() + opening[1:]
    usage.groups["General"] = [HELP] if command else [HELP, VERSION]
    return usage
