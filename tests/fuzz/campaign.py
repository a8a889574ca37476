"""Runs fuzz targets one after another, going on past finds, and prints what each did. `./run fuzz` calls this."""
import argparse
import hashlib
import math
import os
import re
import resource
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LONGEST_INPUT = 48 << 10
MOST_STRAYS = 700  # some tests make thousands of damaged copies
MOST_FINDS = 12  # by then a target is finding one fault over and over


def read_targets(programs, work):
    rows = subprocess.run([programs / "write_seeds", work / "corpus"], check=True, capture_output=True, text=True)
    return {name: (extensions.split(), sources.split())
            for name, extensions, sources in (row.split("\t") for row in rows.stdout.splitlines())}


def adopt(corpus, extensions, strays):
    """Adds the demo's files and the unit tests' inputs as seeds, each in the place of a seed of its kind."""
    places = {}
    for seed in sorted(corpus.glob("seed-*")):
        place = seed.read_bytes().split(b"\n", 1)[0]
        places.setdefault(Path(place.decode()).suffix.lower(), place)
    for file in [file for file in strays if file.suffix[1:].lower() in extensions][:MOST_STRAYS]:
        seed = places.get(file.suffix.lower(), file.name.encode()) + b"\n" + file.read_bytes()
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def write_dictionary(path, sources):
    """A parser's keywords are the short strings in its source."""
    words = {"1e308", "-1e308", "1e39", "1e-320", "4294967295", "2147483648", "nan", "inf"}
    for pattern in sources:
        if not any((ROOT / "lib").glob(pattern)):
            sys.exit(f"run: tests/hostile/targets.c names lib/{pattern}, which is not there")
    for file in (file for pattern in sources for file in (ROOT / "lib").glob(pattern) if file.suffix == ".c"):
        text = re.sub(r"#include.*", "", file.read_text())
        strings = re.findall(r'"((?:[^"\\\n]|\\.)*)"', text)
        words |= {word for word in strings if re.fullmatch(r"[!#$&-\[\]-~]{2,40}", word)}
    path.write_text("".join(f'"{word}"\n' for word in sorted(words)))


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(programs, work, name, seconds):
    """Spends `seconds` of CPU. Returns how many it took, executions, edges and the inputs that found faults."""
    finds, log = work / "finds" / name, work / f"{name}.log"
    finds.mkdir(parents=True, exist_ok=True)
    known = set(finds.iterdir())
    start_cpu_s, stops = children_cpu_s(), 0
    with log.open("wb") as out:
        # libFuzzer goes by the clock, so on a busy machine it needs several rounds.
        while stops < MOST_FINDS and (left_s := math.ceil(start_cpu_s + seconds - children_cpu_s())) > 0:
            command = [programs / "fuzzer", f"--target={name}", work / "corpus" / name, f"-dict={work / name}.dict",
                       f"-max_total_time={left_s}", f"-max_len={LONGEST_INPUT}", "-timeout=60", "-malloc_limit_mb=1024",
                       "-len_control=100", "-entropic_scale_per_exec_time=1", "-print_final_stats=1",
                       f"-artifact_prefix={finds}/"]
            stops += subprocess.run(command, stdout=out, stderr=out).returncode != 0
            for find in finds.iterdir():  # a seed that finds a fault would end every later round too
                (work / "corpus" / name / find.name.rsplit("-", 1)[-1]).unlink(missing_ok=True)
    text = log.read_text(errors="replace")
    executions = sum(map(int, re.findall(r"number_of_executed_units: +(\d+)", text)))
    edges = max(map(int, re.findall(r" cov: (\d+)", text)), default=0)
    found = sorted(file for file in set(finds.iterdir()) - known if not file.name.startswith("slow-unit"))
    return children_cpu_s() - start_cpu_s, executions, edges, found


def main():
    parser = argparse.ArgumentParser(prog="./run fuzz", description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of fuzzer and write_seeds")
    parser.add_argument("work", type=Path, help="for the corpora, logs and finds")
    parser.add_argument("words", nargs="*", metavar="[NAME...] [SECONDS]")
    given = parser.parse_args()
    seconds = int(given.words.pop()) if given.words and given.words[-1].isdigit() else 300
    # Recording who allocated each block would take most of the time. Run a find again for that.
    os.environ.setdefault("ASAN_OPTIONS", "malloc_context_size=0:quarantine_size_mb=16")
    os.environ.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
    targets = read_targets(given.programs, given.work)
    for name in set(given.words) - set(targets):
        sys.exit(f"run: there is no fuzz target '{name}'; there are {', '.join(targets)}")

    strays = [file for folder in (ROOT / "pipelines", given.work / "unit") for file in sorted(folder.rglob("*.*"))
              if file.is_file() and file.stat().st_size < LONGEST_INPUT]
    failed = False
    print(f"{'target':10}{'CPU s':>8}{'executions':>12}{'edges':>8}{'finds':>7}", flush=True)
    for name in given.words or targets:
        extensions, sources = targets[name]
        adopt(given.work / "corpus" / name, extensions, strays)
        write_dictionary(given.work / f"{name}.dict", sources)
        cpu_s, executions, edges, found = fuzz(given.programs, given.work, name, seconds)
        print(f"{name:10}{cpu_s:8.0f}{executions:12,}{edges:8,}{len(found):7}", *found, sep="\n    ", flush=True)
        failed |= bool(found) or not executions
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
