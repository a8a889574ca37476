"""The Debian package, unpacked into a temporary root."""

import gzip
import re

from installation import BUILD, Installed, Workshop, needed, run


class Package(Installed, Workshop):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.home / "made")
        (cls.package,) = (cls.home / "made").glob("simbake_*.deb")
        run("dpkg-deb", "--extract", cls.package, cls.home / "root")
        cls.prefix = cls.home / "root/usr"

    def packages_in(self, field):
        return {entry.split()[0] for entry in run("dpkg-deb", "--field", self.package, field).split(",")}

    def test_it_depends_on_all_that_is_linked_or_loaded(self):
        files = {"libEGL.so.1", "libGLESv2.so.2"}
        for binary in *(self.prefix / "bin").iterdir(), *self.libraries().glob("*.so"):
            files |= needed(binary) | set(re.findall(r"\0(lib[\w.+-]+\.so\.\w+)(?=\0)", binary.read_text("latin-1")))
        self.assertTrue(any("xml2" in name for name in files))
        depends = self.packages_in("Depends")
        for name in files - {path.name for path in self.libraries().iterdir()}:
            owners = set(re.findall(r"^([^:\s]+):", run("dpkg-query", "--search", f"*/{name}"), re.M))
            self.assertTrue(owners & depends, f"nothing that it depends on has {name}")
        self.assertIn("fonts-dejavu-core", self.packages_in("Recommends"))

    def test_apt_could_install_it(self):
        plan = run("apt-get", "install", "--simulate", "--reinstall", "--no-install-recommends", self.package)
        self.assertIn("Inst simbake ", plan)

    def test_it_is_laid_out_as_debian_wants(self):
        for row in run("dpkg-deb", "--contents", self.package).splitlines():
            self.assertRegex(row, r"^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root .* \./usr/")
        share = self.prefix / "share"
        self.assertIn("License: Expat\n Permission is hereby granted", (share / "doc/simbake/copyright").read_text())
        self.assertIn(b".TH SIMPLAY 1", gzip.decompress((share / "man/man1/simplay.1.gz").read_bytes()))
        self.assertTrue((share / "zsh/vendor-completions/_simbake").exists())
