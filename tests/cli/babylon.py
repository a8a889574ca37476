"""What Babylon.js makes of a file's KHR_interactivity graph.

    [[early, late]] = babylon.play([Job(path, times=[1, 2.5], acts=[(0, "speed", 10)])])

Starting it takes longer than most files do, so give it many at once.
"""

import copy
import csv
import json
import math
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import khronos
from gltf_scene import Gltf

RATE = 64


@dataclass
class Job:
    """An act is (time, input, value), (time, "<camera>", position) or (time, "<click>", the name of a node)."""

    path: Path
    times: list
    acts: list = field(default_factory=list)


def acts_of_drive(path):
    with open(path, encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [(float(row["t"]), name, float(cell)) for row in rows for name, cell in row.items() if name != "t" and cell]


def graph_of(path):
    return khronos.document(path).get("extensions", {}).get("KHR_interactivity", {}).get("graphs", [{}])[0]


def _request(job):
    graph = graph_of(job.path)
    setters = [
        node for node in graph.get("nodes", []) if graph["declarations"][node["declaration"]]["op"] == "pointer/set"
    ]
    ids = {event["id"].lower(): event["id"] for event in graph.get("events", [])}
    acts = {}
    for time, what, value in job.acts:
        acts.setdefault(math.ceil(time * RATE - 1e-6), []).append([ids.get(what.lower(), what), value])
    return {
        "file": str(job.path),
        "rate": RATE,
        "acts": acts,
        "samples": [math.floor(time * RATE + 1e-6) for time in job.times],
        "pointers": [node["configuration"]["pointer"]["value"][0] for node in setters],
    }


def _posed(model, sample):
    """A copy of the model whose rest pose is the sample. A pointer must lead to an object that is there."""
    posed = copy.copy(model)
    posed.doc = json.loads(model.text)
    for pointer, value in sample.items():
        *parents, leaf = pointer.split("/")[1:]
        item = posed.doc
        for step in parents:
            item = item[int(step) if isinstance(item, list) else step]
        item[int(leaf) if isinstance(item, list) else leaf] = value
    posed.text = json.dumps(posed.doc)
    return posed


def play(jobs):
    """For each job, a Gltf for each of its times, which are in rising order."""
    requests = "".join(json.dumps(_request(job)) + "\n" for job in jobs)
    script = Path(__file__).with_suffix(".mjs")
    lines = subprocess.run(["node", script], input=requests, stdout=subprocess.PIPE, text=True, check=True).stdout
    results = [json.loads(line) for line in lines.splitlines()]
    faults = [result for result in results if isinstance(result, str)]
    assert not faults and len(results) == len(jobs), "\n".join(faults)
    return [[_posed(Gltf(job.path), sample) for sample in samples] for job, samples in zip(jobs, results)]
