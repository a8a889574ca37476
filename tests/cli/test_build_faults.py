"""Builds that are killed, run out of room, meet a damaged cache or each other, or are split over processes."""

import fcntl
import random
import resource
import shutil
import signal
import subprocess

from pipeline_support import CONVERT, PACK, SOURCE, PipelineTest, cube
from support import BIN

ASSETS = 24


class Faults(PipelineTest):
    def setUp(self):
        super().setUp()
        self.add_on(extra=ASSETS)
        self.pipeline(SOURCE, CONVERT, PACK, '<pack from="all" to="out/all.zip" format="gltf"/>')

    def forget(self):
        for folder in ("out", ".simbake"):
            shutil.rmtree(self.folder / folder, ignore_errors=True)

    def from_scratch(self, size):
        self.edit(size)
        self.forget()
        self.build()
        return self.files()

    def edit(self, size):
        for i in range(ASSETS):
            self.write(f"content/many/{i}.csv", cube(size + i, f"{i}.png"))

    def assert_whole(self, *versions):
        files = self.files()
        for name in versions[0]:
            self.assertIn(files[name], [version[name] for version in versions], name)

    def kill_after(self, lines):
        process = self.start("-j3")
        for _ in range(lines):
            process.stdout.readline()
        process.send_signal(signal.SIGKILL)
        process.wait()

    def test_kill_9_at_any_moment(self):
        new, old = self.from_scratch(100), self.from_scratch(1)
        jobs = 3 * ASSETS
        for lines in (0, 1, 5, 20, 40, jobs - 1, jobs, jobs + 1, jobs + 2):
            shutil.rmtree(self.folder / ".simbake/cache")
            self.edit(100)
            self.kill_after(lines)
            self.assert_whole(old, new)
            self.build()
            self.assertEqual(self.files(), new, lines)
            self.edit(1)
            self.build()
            self.assertEqual(self.files(), old, lines)

    def test_what_a_killed_build_wrote_is_still_removed_with_its_source(self):
        self.kill_after(30)
        written = list((self.folder / "out/gltf/many").glob("*.glb"))
        self.assertTrue(written)
        if not (self.folder / ".simbake/p.xml.state/ledger").exists():
            self.write(f"{written[0]}.123-0.part", "half")
        shutil.rmtree(self.folder / "content/many")
        self.build()
        self.assertFalse((self.folder / "out/gltf/many").exists())

    def test_a_full_disk(self):
        def room_for(size):
            def limit():
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

            return limit

        new = self.from_scratch(100)
        for size in (0, 300, 5000, 50000):
            old = self.from_scratch(1)
            self.edit(100)
            self.assertIn("[cannot-write]", self.build("-k", status=1, preexec_fn=room_for(size)).stderr)
            self.assert_whole(old, new)
            self.assertEqual(list(self.folder.rglob("*.part")), [])
            self.build()
            self.assertEqual(self.files(), new, size)

    def test_damaged_entries_and_a_damaged_ledger(self):
        expected, chance = self.from_scratch(1), random.Random(7)
        for share in (0.1, 0.5, 1):
            for path in sorted((self.folder / ".simbake").rglob("*")):
                data = bytearray(path.read_bytes()) if path.is_file() else None
                if data and chance.random() < share:
                    at = chance.randrange(len(data))
                    data[at] ^= 1
                    path.write_bytes(chance.choice((data, data, data[:at])))
            shutil.rmtree(self.folder / "out")
            self.assertEqual(self.build().stderr, "")
            self.assertEqual(self.files(), expected, share)

    def test_two_builds_at_once(self):
        expected = self.from_scratch(1)
        shutil.rmtree(self.folder / "out")
        shutil.rmtree(self.folder / ".simbake/cache")
        with open(self.folder / ".simbake/p.xml.state/lock", "w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            builds = [self.start(), self.start()]
            for process in builds:
                self.assertEqual(process.stdout.readline(), "waiting for another build of test\n")
        idle = sorted("nothing to do" in process.stdout.read() for process in builds)
        self.assertEqual((idle, [process.wait() for process in builds]), ([False, True], [0, 0]))
        self.assertEqual(self.files(), expected)

    def test_shards_by_gnu_parallel_and_a_last_build_give_the_bytes_of_one(self):
        if not shutil.which("parallel"):
            self.skipTest("GNU parallel is not installed")
        expected = self.from_scratch(1)
        self.forget()
        command = ["parallel", "-j3", "-q", BIN / "simbake", "build", "p.xml", "--cache", "shared", "--shard", "{}/3"]
        shards = subprocess.run(
            [*command, ":::", "1", "2", "3"], cwd=self.folder, capture_output=True, text=True, check=True
        )
        jobs = 3 * (ASSETS + 3)
        self.assertEqual((shards.stdout.count("] out/"), shards.stdout.count("test: ")), (jobs, 3))
        self.assertFalse((self.folder / "out").exists())
        self.assertIn(f"2 built, {jobs} from the cache", self.build("--cache", "shared").stdout)
        self.assertEqual(self.files(), expected)
