"""The share of drivers in each class, over the .animated files of a folder: baking.py SIMBAKE FOLDER"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path


def main():
    simbake, folder = sys.argv[1:]
    drivers = []
    files = [path for path in sorted(Path(folder).rglob("*")) if path.suffix.lower() == ".animated"]
    for path in files:
        result = subprocess.run([simbake, "info", "--json", path], capture_output=True, check=True)
        drivers += json.loads(result.stdout)["drivers"]
    print(f"{len(files)} files, {len(drivers)} drivers, worst error {max(d['error_m'] for d in drivers):.2g} m")
    for kind, count in Counter(d["became"] for d in drivers).most_common():
        print(f"{kind:14} {count:6} {count / len(drivers):7.1%}")
    print("Why drivers stay live:")
    for why, count in Counter(d["why"] for d in drivers if d["became"] == "live").most_common(8):
        print(f"{count:6}  {why}")


if __name__ == "__main__":
    main()
