"""A real window on a display of its own, driven by xdotool. Every wait is for a condition, never for a time."""

import struct
import subprocess
import tempfile
import time
from pathlib import Path

import numpy
import Xlib.display
from Xlib import X
from Xlib.protocol import event

from player_support import NO_DISPLAY, PlayerTest, facing, pixel, quad
from support import BIN

PATIENCE_S = 180
PANEL, SIDE = 280, 400  # the window is the panel, and beside it a square picture
SLIDER_LEFT, SLIDER_RIGHT = 20, 260
FIRST_SLIDER = 216
SLIDING = "[Object]\nStates=door.csv\nTranslateXFunction=doors\n"


def drop_file(display_name, window_id, *paths):
    """Does what a file manager does under X11's protocol for drag and drop."""
    display = Xlib.display.Display(display_name)
    atom = display.intern_atom
    source = display.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
    target = display.create_resource_object("window", window_id)
    source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)

    def send(kind, *words):
        target.send_event(event.ClientMessage(window=target, client_type=atom(kind), data=(32, [source.id, *words])))

    send("XdndEnter", 5 << 24, atom("text/uri-list"), 0, 0)
    send("XdndPosition", 0, 100 << 16 | 100, X.CurrentTime, atom("XdndActionCopy"))
    send("XdndDrop", 0, X.CurrentTime, 0, 0)
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        if not display.pending_events():
            time.sleep(0.02)
            continue
        came = display.next_event()
        if came.type == X.SelectionRequest:
            uris = "".join(f"{path.as_uri()}\r\n" for path in paths)
            came.requestor.change_property(came.property, came.target, 8, uris.encode())
            fields = {name: getattr(came, name) for name in ("time", "requestor", "selection", "target", "property")}
            came.requestor.send_event(event.SelectionNotify(**fields))
        elif came.type == X.ClientMessage and came.client_type == atom("XdndFinished"):
            return display.close()
    raise TimeoutError("the window did not take the drop")


class WindowTest(PlayerTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.framebuffer = Path(folder.name) / "Xvfb_screen0"
        options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-r", "-fbdir", folder.name]
        server = subprocess.Popen(
            ["Xvfb", *options, "-screen", "0", f"{PANEL + SIDE}x{SIDE}x24"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        cls.addClassCleanup(server.communicate)
        cls.addClassCleanup(server.terminate)
        cls.display = {**NO_DISPLAY, "DISPLAY": f":{int(server.stdout.readline())}", "SDL_AUDIODRIVER": "none"}

    def setUp(self):
        super().setUp()
        self.write("door.csv", quad(half=0.25))
        self.pack("a.animated", SLIDING)

    def start(self, *flags, command=("simplay", "scene.sbpk"), env=None, until="? shows the keys"):
        picture = ["--size", f"{PANEL + SIDE}x{SIDE}", "--background", "000000", *facing()]
        self.xdotool("mousemove", PANEL + SIDE - 1, 0)
        with open(self.folder / "log", "w") as log:
            self.player = subprocess.Popen(
                [str(word) for word in (BIN / command[0], *command[1:], *picture, *flags)],
                cwd=self.folder,
                env={**self.display, **(env or {})},
                stdout=log,
                stderr=log,
            )
        self.addCleanup(self.player.wait)
        self.addCleanup(self.player.terminate)
        self.wait_for_text(until)
        self.xdotool("search", "--sync", "--onlyvisible", "--name", "simplay", "windowfocus", "--sync")

    def drop(self, *names):
        window = int(self.xdotool("search", "--onlyvisible", "--name", "simplay"))
        drop_file(self.display["DISPLAY"], window, *(self.folder / name for name in names))

    def finish(self):
        self.assertEqual(self.player.wait(PATIENCE_S), 0, self.log())
        self.assertNotIn("Sanitizer", self.log())

    def quit(self):
        self.player.terminate()
        self.finish()

    def xdotool(self, *words):
        return subprocess.check_output(["xdotool", *map(str, words)], env=self.display, timeout=PATIENCE_S)

    def point(self, x, y):
        """The words that move the pointer to a point of the plane z = 0."""
        return ["mousemove", int(PANEL + SIDE / 2 + x * SIDE / 4), int(SIDE / 2 - y * SIDE / 4)]

    def log(self):
        return (self.folder / "log").read_text()

    def screen(self):
        dump = self.framebuffer.read_bytes()  # in the format of xwd
        header_size, colors = struct.unpack_from(">I72xI", dump)
        pixels = numpy.frombuffer(dump, numpy.uint8, (PANEL + SIDE) * SIDE * 4, header_size + 12 * colors)
        return pixels.reshape(SIDE, PANEL + SIDE, 4)[..., 2::-1].astype(int)

    def wait_for(self, condition, what):
        deadline = time.monotonic() + PATIENCE_S
        while True:
            ended = self.player.poll() is not None
            if condition():
                return
            if ended or time.monotonic() > deadline:
                self.fail(f"never came: {what}\n{self.log()}")
            time.sleep(0.05)

    def wait_for_text(self, text, times=1):
        self.wait_for(lambda: self.log().count(text) >= times, text)

    def wait_for_color(self, x, y, color):
        self.wait_for(lambda: abs(pixel(self.screen()[:, PANEL:], x, y) - color).max() <= 2, f"{color} at {x}, {y}")

    def camera(self):
        """Asks the player where its camera is."""
        before = self.log().count("camera:")
        self.xdotool("key", "ctrl+c")
        self.wait_for(lambda: self.log().count("camera:") > before and self.log().endswith("\n"), "the camera")
        words = self.log().rsplit("camera:", 1)[1].split()
        return [numpy.array(words[i].split(","), float) for i in (1, 3)]
