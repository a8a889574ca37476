"""A program's usage as a completion script for each shell."""

import re
import shlex
from collections.abc import Iterator

from usage import Flag, Usage


def indented(lines: Iterator[str], levels: int = 1) -> Iterator[str]:
    return ("    " * levels + line for line in lines)


# ---- bash


def bash_value(flag: Flag) -> str:
    if flag.choices:
        return f"words='{' '.join(flag.choices)}'; compopt +o default 2>/dev/null"
    if flag.takes_folder:
        return "compopt +o default -o dirnames 2>/dev/null"
    return "" if flag.takes_file else "compopt +o default 2>/dev/null"


def bash_flags(usage: Usage) -> Iterator[str]:
    yield "case $previous in"
    for flag in usage.flags:
        if flag.takes:
            yield f"{'|'.join(flag.spellings)}) {bash_value(flag)} ;;"
    yield f"*) [[ $word == -* ]] && words='{' '.join(flag.name for flag in usage.flags)}' ;;"
    yield "esac"


def bash_commands(usage: Usage) -> Iterator[str]:
    names = " ".join(command.words[-1] for command in usage.commands)
    yield "case $COMP_CWORD:${COMP_WORDS[1]} in"
    yield f"1:-*) words='{' '.join(flag.name for flag in usage.flags)}' ;;"
    yield f"1:* | 2:help) words='{names}' ;;"
    for command in usage.commands:
        yield f"*:{command.words[-1]})"
        yield from indented(bash_flags(command))
        yield "    ;;"
    yield "esac"


def bash(usage: Usage) -> Iterator[str]:
    name = usage.words[0]
    yield f"_{name}() {{"
    yield "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words="
    yield "    # bash makes three words of --flag=value."
    yield "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}"
    yield "    [[ $word == = ]] && word="
    yield from indented(bash_commands(usage) if usage.commands else bash_flags(usage))
    yield '    COMPREPLY=($(compgen -W "$words" -- "$word"))'
    yield "}"
    yield f"complete -o default -F _{name} {name}"


# ---- zsh


def zsh_escaped(text: str) -> str:
    return re.sub(r"([\[\]:\\])", r"\\\1", text)


def zsh_flags(usage: Usage) -> Iterator[str]:
    yield "_arguments -S \\"
    for flag in usage.flags:
        action = "_files -/" if flag.takes_folder else "_files" if flag.takes_file else " "
        action = f"({' '.join(flag.choices)})" if flag.choices else action
        value = f":{zsh_escaped(flag.takes)}:{action}" if flag.takes else ""
        for spelling in flag.spellings:
            joint = "" if not flag.takes else "=" if spelling == flag.name else "+"
            yield f"    {shlex.quote(f'*{spelling}{joint}[{zsh_escaped(flag.help)}]{value}')} \\"
    yield "    '*:file:_files'"


def zsh(usage: Usage) -> Iterator[str]:
    yield f"#compdef {usage.words[0]}"
    if not usage.commands:
        yield from zsh_flags(usage)
        return
    offers = [f"{command.words[-1]}:{command.summary}" for command in usage.commands]
    offers += [f"{flag.name}:{flag.help}" for flag in usage.flags]
    yield "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then"
    yield f"    local -a commands=({shlex.join(offers)})"
    yield "    _describe command commands"
    yield "    return"
    yield "fi"
    yield "shift words"
    yield "((CURRENT--))"
    yield "case $words[1] in"
    for command in usage.commands:
        yield f"{command.words[-1]})"
        yield from indented(zsh_flags(command))
        yield "    ;;"
    yield "esac"


# ---- fish


def fish_quoted(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


def fish_flag(flag: Flag) -> str:
    offered = "(__fish_complete_directories)" if flag.takes_folder else " ".join(flag.choices)
    words = [
        f"-s {flag.letter[1]}" if flag.letter else "",
        f"-l {flag.name[2:]}",
        "-r -F" if flag.takes_file else "-x" if flag.takes else "",
        f"-a '{offered}'" if offered else "",
        f"-d {fish_quoted(flag.help)}",
    ]
    return " ".join(filter(None, words))


def fish(usage: Usage) -> Iterator[str]:
    start = f"complete -c {usage.words[0]}"
    at_top = f"{start} -n __fish_use_subcommand" if usage.commands else start
    yield from (f"{at_top} {fish_flag(flag)}" for flag in usage.flags)
    for command in usage.commands:
        name = command.words[-1]
        yield f"{at_top} -f -a {name} -d {fish_quoted(command.summary)}"
        yield from (f"{start} -n '__fish_seen_subcommand_from {name}' {fish_flag(flag)}" for flag in command.flags)
