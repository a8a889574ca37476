"""Working a network by clicks, in the real window."""

import test_player_window


class Clicks(test_player_window.WindowTest):
    def test_a_click_throws_a_switch_or_changes_a_semaphore(self):
        self.write("a.pnt", "-5 0 0\n0 0 0\n1 0 0\n5 -3 0")
        self.write("a.str", "2\n2 1 2\n2 2 3")
        self.write("a.arr", "1\n2 1 3 4")
        self.simbake("convert", "a.pnt", "scene.sbpk", "--option", "gauge=0.3")
        for place, said in ((0, -0.04), "switch[1] = 2"), ((-0.816, 0.04), "semaphore[3] = 1"):
            self.start("--paused")  # anew, since the card of a clicked part covers so small a picture
            self.xdotool(*self.point(*place), "click", 1)
            self.wait_for_text(said)
            self.quit()
