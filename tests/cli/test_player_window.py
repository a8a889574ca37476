"""The player's controls, in a real window."""

import os
import wave

import numpy

from player_support import BLACK, BLUE, GREEN, RED, WHITE, pixel, quad
from window_support import FIRST_SLIDER, PANEL, SLIDER_LEFT, SLIDER_RIGHT, SLIDING, WindowTest

CLOCK_FIELD, CLOCK_SLIDER = (240, 198), FIRST_SLIDER  # these are where `darkness` is the only input
FIRST_ASSET = 309


class Controls(WindowTest):
    def test_keys(self):
        self.write("door.csv", quad(half=2, glowing=None))
        self.pack("a.animated", SLIDING)
        self.start()
        self.wait_for(lambda: pixel(self.screen()[:, PANEL:], 0, 1.9).min() > 130, "the first frame")
        day = pixel(self.screen()[:, PANEL:], 0, 1.9)
        self.xdotool("key", "n")
        self.wait_for_color(0, 1.9, day * 0.3)
        self.xdotool("key", "n")
        self.wait_for_color(0, 0, day)
        self.xdotool("key", "question")
        self.wait_for(lambda: numpy.median(self.screen()[100:300, 400:600]) < 80, "the list of keys")
        self.xdotool("key", "Escape")
        self.wait_for_color(0, 0, day)

        self.xdotool("key", "space", "BackSpace", "period", "period", "space", "F12")
        self.wait_for_text("playing at 0.03125 s")
        self.wait_for_text("saved screenshot-1.png")
        self.assert_color(self.load("screenshot-1.png")[200, 200], day)
        self.xdotool("key", "Escape")
        self.finish()

    def test_a_train_drives_in_the_window_only(self):
        self.write("train.dat", "BVE2000000\n#ACCELERATION\n36,36,100,100,1\n#CAR\n40\n1\n0\n0\n0.002\n")
        self.write("car.animated", SLIDING.replace("doors", "min[speed, 1]"))
        self.pack("extensions.cfg", "[Exterior]\n0 = car.animated\n")
        handles = ["--set", "reverserNotch=1", "--set", "powerNotch=1"]
        self.assert_color(pixel(self.shoot(*handles, "--at", 5), 0, 0), WHITE)
        self.start("--set", "powerNotch=1")
        self.wait_for_color(1, 0, WHITE)
        self.quit()

    def test_a_slider_moves_the_part_even_while_paused(self):
        self.start("--paused")
        self.wait_for_color(0, 0, WHITE)
        self.xdotool("mousemove", SLIDER_LEFT, FIRST_SLIDER, "mousedown", 1, "mousemove", 140, FIRST_SLIDER)
        self.wait_for_color(0.7, 0, WHITE)
        self.xdotool("mousemove", 600, 20, "mouseup", 1)
        self.wait_for_color(1.2, 0, WHITE)
        self.xdotool("mousemove", 140, FIRST_SLIDER, "click", 3)
        self.wait_for_color(0, 0, WHITE)
        self.xdotool("mousemove", 240, FIRST_SLIDER - 18, "click", 1, "key", "minus", "1", "Return")
        self.wait_for_color(-1, 0, WHITE)
        self.quit()

    def test_the_clock_is_set(self):
        self.pack("a.animated", "[Object]\nStates=door.csv\nTranslateXFunction=time/86400")
        self.start("--paused")
        self.xdotool("mousemove", SLIDER_RIGHT, CLOCK_SLIDER, "click", 1)
        self.wait_for_color(1.2, 0, WHITE)
        self.xdotool("mousemove", *CLOCK_FIELD, "click", 1, "type", "12:00\r")
        self.wait_for_color(0.3, 0, WHITE)
        self.quit()

    def test_a_click_names_a_part_and_enter_moves_its_switch(self):
        self.write("red.csv", quad(y=-1.5, x=1.5, half=0.25, glowing=RED))
        self.write("green.csv", quad(y=-1.5, x=1.5, half=0.25, glowing=GREEN))
        self.pack("a.animated", "[Object]\nStates=red.csv,green.csv\nStateFunction=section>0")
        self.start()
        self.xdotool(*self.point(1.5, -1.4), "click", 1)
        self.wait_for_text("section>0")
        self.assertRegex(self.log(), r"(?s)part red.*state = 0")
        self.xdotool("key", "Return")
        self.wait_for_color(1.5, -1.3, GREEN)
        self.quit()

    def test_the_camera_orbits_pans_zooms_and_flies(self):
        self.start()
        self.xdotool(*self.point(1, 1), "mousedown", 1, *self.point(-1, 1), "mouseup", 1)
        self.assert_color(self.camera(), [(-2, 0, 0), (0, 0, 0)], tolerance=0.01)
        self.xdotool("key", "Home", "mousedown", 3, *self.point(-1, 0), "mouseup", 3)
        self.assert_color(self.camera(), [(0, 1, -2), (0, 1, 0)], tolerance=0.01)
        self.xdotool("key", "Home", "click", 4)
        self.assertTrue(-2 < self.camera()[0][2] < -1)
        self.xdotool("keydown", "s")
        self.wait_for(lambda: self.camera()[0][2] < -2, "a flight backwards")
        self.xdotool("keyup", "s")
        self.quit()

    def test_the_assets_of_a_package_are_a_click_or_a_key_away(self):
        for name, color in ("a", RED), ("b", GREEN), ("c", BLUE):
            self.write(f"set/{name}.csv", quad(glowing=color))
        self.simbake("bake", "set", "-o", "scene.sbpk")
        self.start(command=("simplay", "scene.sbpk", "b.csv"))
        self.wait_for_color(0, 0, GREEN)
        self.xdotool("key", "Next")
        self.wait_for_color(0, 0, BLUE)
        self.xdotool("mousemove", 100, FIRST_ASSET, "click", 1)
        self.wait_for_color(0, 0, RED)
        self.quit()

    def test_a_recording_replays_what_was_done(self):
        self.start("--record", "tried.csv")
        self.xdotool("mousemove", SLIDER_RIGHT, FIRST_SLIDER, "click", 1)
        self.wait_for_color(1, 0, WHITE)
        self.quit()
        header, change, *_ = (self.folder / "tried.csv").read_text().splitlines()
        self.assertEqual(header, "t,doors")
        moment = float(change.split(",")[0])
        self.assert_color(pixel(self.shoot("--drive", "tried.csv", "--at", moment - 1 / 64), 0, 0), WHITE)
        self.assert_color(pixel(self.shoot("--drive", "tried.csv", "--at", moment), 1, 0), WHITE)
        self.simbake("convert", "a.animated", "a.glb", "--drive", "tried.csv", "--strict")

    def test_a_recorded_name_is_no_formula_to_a_spreadsheet(self):
        self.pack("a.animated", SLIDING, "--map", "doors='=cmd'")
        self.start("--drive", self.write("given.csv", "t,=cmd\n0,1\n"), "--record", "tried.csv")
        self.wait_for_color(1, 0, WHITE)
        self.quit()
        self.assertEqual((self.folder / "tried.csv").read_text().splitlines()[0], "t,\"'=cmd\"")
        self.simbake("convert", "scene.sbpk", "a.glb", "--drive", "tried.csv", "--strict")


class Following(WindowTest):
    def test_a_changed_package_is_reloaded_with_the_view_and_the_inputs_kept(self):
        self.start()
        self.xdotool("mousemove", SLIDER_RIGHT, FIRST_SLIDER, "click", 1)
        self.xdotool(*self.point(0, 0), "mousedown", 3, *self.point(0, 1), "mouseup", 3)
        self.wait_for_color(1, 1, WHITE)

        self.write("scene.sbpk", "half written")
        self.wait_for_text("error")
        self.wait_for_color(1, 1, WHITE)
        self.write("door.csv", quad(half=0.25, glowing=GREEN))
        self.pack("a.animated", SLIDING)
        self.wait_for_color(1, 1, GREEN)
        self.quit()

    def test_simbake_play_follows_edits_and_tidies_up(self):
        (self.folder / "tmp").mkdir()
        self.start(command=("simbake", "play", "a.animated"), env={"TMPDIR": str(self.folder / "tmp")})
        self.wait_for_color(0, 0, WHITE)
        self.write("door.csv", quad("LoadTexture,paint.png", half=0.25, glowing=(0, 255, 255)))
        self.wait_for_text("[missing-texture]")
        self.wait_for_color(0, 0, (0, 255, 255))
        self.image("paint.png", [[BLUE]])
        self.wait_for_color(0, 0, BLUE)
        self.quit()
        self.assertEqual(os.listdir(self.folder / "tmp"), [])


def brick_object(name, x, sensor, actuator):
    return f"""<object name="{name}" asset="door.csv" position="{-x} 0 0">
        <sensors>{sensor}</sensors>
        <controllers><and sensors="s" actuators="a"/></controllers>
        <actuators>{actuator}</actuators>
    </object>"""


class Bricks(WindowTest):
    def test_the_keyboard_and_the_mouse_reach_the_model(self):
        hide = '<visibility name="a" visible="false"/>'
        objects = [
            brick_object("Key", -1.5, '<keyboard name="s" key="space"/>', hide),
            brick_object("Pad", -0.75, '<keyboard name="s" key="padenter"/>', hide),
            brick_object("Wheel", 0, '<mouse name="s" button="wheelup"/>', hide),
            brick_object("Hover", 0.75, '<hover name="s"/>', hide),
            brick_object("Exit", 1.5, '<mouse name="s" button="left"/>', '<game name="a" do="quit"/>'),
        ]
        self.pack("a.bricks", f'<bricks version="1" up="y">{"".join(objects)}</bricks>')
        self.start()
        acts = {-1.5: ["key", "space"], -0.75: ["key", "KP_Enter"], 0.75: self.point(0.75, 0), 0: ["click", 4]}
        for x, act in acts.items():
            self.wait_for_color(x, 0, WHITE)
            self.xdotool(*act)
            self.wait_for_color(x, 0, BLACK)
        self.assertNotIn("paused", self.log())
        self.xdotool("click", 1)
        self.finish()
        self.assertIn("quit", self.log())


class Sound(WindowTest):
    RATE_HZ = 48000

    def setUp(self):
        super().setUp()
        with wave.open(str(self.folder / "tone.wav"), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            half_a_second = numpy.sin(numpy.arange(4000) * 2 * numpy.pi * 500 / 8000)
            sound.writeframes((half_a_second * 16384).astype("<i2").tobytes())

    def heard(self):
        """What SDL's disk driver has been given, from the first sound on."""
        path = self.folder / "heard.raw"
        left = numpy.fromfile(path, numpy.float32)[::2] if path.exists() else numpy.zeros(0)
        start = (left != 0).argmax() if left.any() else len(left)
        return left[start:]

    def listen(self):
        self.start(env={"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "heard.raw"})

    def assert_tone(self, start_s, hertz, loudness):
        first, count = int(start_s * self.RATE_HZ), self.RATE_HZ // 10
        self.wait_for(lambda: len(self.heard()) > first + count, "a sound")
        samples = self.heard()[first:][:count]
        self.assertEqual(abs(numpy.fft.rfft(samples)).argmax() * 10, hertz)
        self.assertAlmostEqual(samples.max(), loudness, delta=0.02)

    def test_a_sound_loops_with_its_volume_and_pitch(self):
        self.pack("a.animated", SLIDING + "[Sound]\nFileName=tone.wav\nVolumeFunction=0.5\nPitchFunction=2")
        self.listen()
        self.assert_tone(0.6, 1000, 0.25)
        self.quit()

    def test_a_change_of_state_sounds_once(self):
        states = "[Object]\nStates=door.csv,door.csv\nStateFunction=doors>0.5\n"
        self.pack("a.animated", states + "[StateChangeSound]\nFileName=tone.wav\nPlayOnShow=0")
        self.listen()
        self.assertEqual(len(self.heard()), 0)
        self.xdotool("mousemove", SLIDER_RIGHT, FIRST_SLIDER, "click", 1)
        self.assert_tone(0.1, 500, 0.5)
        self.assert_tone(0.6, 0, 0)
        self.quit()

    def test_without_a_device_it_runs_silent(self):
        self.pack("a.animated", SLIDING + "[Sound]\nFileName=tone.wav")
        self.start()
        self.wait_for_color(0, 0, WHITE)
        self.quit()
        self.assertNotRegex(self.log(), "warning|error")
