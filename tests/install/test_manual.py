"""The man pages and the completions, as a formatter and each shell read them."""

import re
import shlex

from installation import BUILD, Workshop, run

MANUAL = BUILD / "install/manual"
SHELLS = MANUAL / "shells"

BASH = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); "_$2"; printf '%s\\n' "${COMPREPLY[@]}" """
# zsh completes only on a terminal. There, this makes a tab print each match between marks.
ZSH_START = """
fpath=({folder} $fpath); autoload compinit; compinit -u -D
compadd() {{
    [[ ${{@[1,(i)(-|--)]}} == *-[OAD]\\ * ]] && {{ builtin compadd "$@"; return }}
    local -a found; builtin compadd -O found "$@"; print -rl -- '<'${{^found}}'>'
}}
offer() {{ _main_complete; print END; kill -KILL $$ }}
zle -C offer complete-word offer; bindkey '^I' offer; PS1=READY
"""
ZSH = """zmodload zsh/zpty; zpty shell zsh -d -i; zpty -r shell text '*READY*'; zpty -w -n shell "$1"$'\\t'
zpty -r shell text '*END*'; print -r -- $text"""


def usages():
    """The words of each command, and the flags that its help lists."""
    commands = re.findall(r"^  (\w+)  ", run(BUILD / "bin/simbake", "--help"), re.M)
    assert "convert" in commands
    for words in ["simplay"], *(["simbake", command] for command in commands):
        text = run(BUILD / "bin" / words[0], *words[1:], "--help")
        yield words, set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M))


class Pages(Workshop):
    def test_each_is_sound_and_has_every_flag(self):
        for words, flags in usages():
            page = MANUAL / "man/man1" / f"{'-'.join(words)}.1"
            text = re.sub(".\b", "", run("mandoc", "-Werror", "-Tascii", page))
            self.assertLessEqual(flags, set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", text, re.M)), page.name)
            self.assertRegex(text, rf"NAME\s+{page.stem} - \w")


class Completion:
    """The checks of a Workshop whose `offers(line)` gives what a tab would."""

    def test_commands(self):
        self.assertEqual(self.offers("simbake b"), {"bake", "build"})

    def test_every_flag_and_no_other(self):
        for words, flags in usages():
            self.assertEqual(self.offers(" ".join(words) + " --") - {"--version"}, flags | {"--help"}, words)

    def test_values(self):
        self.assertEqual(self.offers("simbake bake --textures "), {"keep", "lossless", "small", "gpu"})
        self.assertEqual(self.offers("simbake convert --lod "), set())


class Bash(Completion, Workshop):
    def offers(self, line):
        words = line.split(" ")
        return set(run("bash", "-c", BASH, "-", SHELLS / "bash-completion/completions" / words[0], *words).split())

    def test_a_value_after_an_equals_sign(self):
        self.assertEqual(self.offers("simbake bake --textures = g"), {"gpu"})


class Fish(Completion, Workshop):
    def offers(self, line):
        script = SHELLS / f"fish/vendor_completions.d/{line.split()[0]}.fish"
        command = f"source {shlex.quote(str(script))}; complete --do-complete '{line}'"
        printed = run("fish", "--no-config", "-c", command, cwd=self.folder, HOME=self.home)
        return {row.split("\t")[0] for row in printed.splitlines()}

    def test_files(self):
        self.assertEqual(self.offers("simbake convert --drive car.c"), {"car.csv"})


class Zsh(Completion, Workshop):
    def offers(self, line):
        (self.home / ".zshrc").write_text(ZSH_START.format(folder=shlex.quote(str(SHELLS / "zsh/site-functions"))))
        shell = ["timeout", 60, "zsh", "-f", "-c", ZSH, "-", line]
        printed = run(*shell, cwd=self.folder, ZDOTDIR=self.home, TERM="xterm")
        return set(re.findall(r"<(.+?)>", printed))

    def test_files(self):
        self.assertEqual(self.offers("simbake convert car.c"), {"car.csv"})
