"""A usage as a man page."""

import re
from collections.abc import Iterator

from usage import Flag, Usage

EXIT_STATUS = {"0": "Done, perhaps with warnings.", "1": "Bad input, or failure.", "2": "Wrong usage."}


def escaped(text: str) -> str:
    for character, escape in ("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("~", r"\(ti"), ("^", r"\(ha"):
        text = text.replace(character, escape)
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"\\fB\1\\fR", escaped(text))


def page_name(usage: Usage) -> str:
    return "-".join(usage.words)


def flag_entry(flag: Flag) -> str:
    spellings = ", ".join(rf"\fB{escaped(spelling)}\fR" for spelling in flag.spellings)
    takes = rf" \fI{escaped(flag.takes)}\fR" if flag.takes else ""
    return f".TP\n{spellings}{takes}\n{prose(flag.help)}"


def lines(usage: Usage, version: str, others: list[str]) -> Iterator[str]:
    yield f'.TH {page_name(usage).upper()} 1 "" "simbake {version}" "simbake manual"'
    yield f".SH NAME\n{escaped(page_name(usage))} \\- {prose(usage.summary)}"
    yield f".SH SYNOPSIS\n\\fB{' '.join(usage.words)}\\fR {escaped(usage.synopsis)}".rstrip()
    yield ".SH DESCRIPTION\n" + "\n.PP\n".join(prose(paragraph) for paragraph in usage.about)
    if usage.commands:
        yield ".SH COMMANDS"
    for command in usage.commands:
        yield f".TP\n.B {command.words[-1]}\n{prose(command.summary)}"
    yield ".SH OPTIONS"
    for title, flags in usage.groups.items():
        yield f".SS {title}"
        yield from map(flag_entry, flags)
    if not usage.commands:  # a program with commands says so itself
        yield ".SH EXIT STATUS"
        yield from (f".TP\n.B {status}\n{meaning}" for status, meaning in EXIT_STATUS.items())
    if usage.examples:
        yield ".SH EXAMPLES\n.nf\n" + escaped("\n".join(usage.examples)) + "\n.fi"
    related = [*map(page_name, usage.commands), *(other for other in others if other != page_name(usage))]
    yield ".SH SEE ALSO\n" + ",\n".join(f".BR {escaped(name)} (1)" for name in related)
    yield ".PP\nThe whole manual is in \\fIshare/doc/simbake\\fR, below the prefix of the installation."


def man_page(usage: Usage, version: str, others: list[str]) -> str:
    return "\n".join(lines(usage, version, others)) + "\n"
