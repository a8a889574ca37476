"""Builds from a git URL, with CMake's own optimised flags and warnings as errors: alone, and in other projects."""

import os
import shutil

from installation import BUILD, ROOT, Installed, Workshop, run

STRICT = ["-DCMAKE_BUILD_TYPE=Release", "-DSIMBAKE_WERROR=ON"]


def publish(folder):
    """A repository of the files as they are now, committed or not. Returns its URL."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", "node_modules", "build"))
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    identity = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false"]
    run("git", *identity, "commit", "--message=Publish", cwd=folder)
    return folder.as_uri()


class ClonedForClang(Installed, Workshop):
    """All but the tests, which the sanitizers' builds compile with Clang."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix, clone = cls.home / "prefix", cls.home / "clone"
        run("git", "clone", publish(cls.home / "origin"), clone)
        run("cmake", "-G", "Ninja", "-B", "build", *STRICT, "-DSIMBAKE_TESTS=OFF", cwd=clone, CC="clang")
        run("cmake", "--build", "build", "--parallel", os.cpu_count(), "--", "-k0", "--quiet", cwd=clone)
        run("cmake", "--install", "build", "--prefix", cls.prefix, cwd=clone)
        shutil.rmtree(clone)


class Fetched(Workshop):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.fetch = [f"-DGIT_URL={publish(cls.home / 'origin')}", *STRICT]

    def test_both_libraries(self):
        programs = self.build_consumer(*self.fetch, CC="gcc")
        self.assertTrue((programs / "cube.glb").exists())
        for form in "", "_static":
            self.assert_programs_work(programs, form)

    def test_the_runtime_alone_needs_only_its_own_dependencies(self):
        modules = self.folder / "modules"
        modules.mkdir()
        for module in "libzstd", "libxxhash":
            shutil.copy(run("pkg-config", "--variable=pcfiledir", module).strip() + f"/{module}.pc", modules)
        alone = ["-DSIMBAKE_TOOLKIT=OFF", "-DSIMBAKE_LUA=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_meshoptimizer=ON"]
        programs = self.build_consumer(*self.fetch, *alone, PKG_CONFIG_LIBDIR=modules, PKG_CONFIG_PATH="")
        run(BUILD / "bin/simbake", "convert", "car.animated", "car.sbpk", cwd=self.folder)
        for form in "", "_static":
            self.assert_plays(programs / f"play{form}")
        script = ROOT / "tests/data/madstate/01_deploy_fire.madState"
        run(BUILD / "bin/simbake", "convert", script, "ship.sbpk", cwd=self.folder)
        with open(self.folder / "ship.sbpk", "rb") as package:
            self.assertIn("this build has no Lua", run(programs / "play", stdin=package, status=1))
