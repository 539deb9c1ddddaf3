"""The program's signal handlers under the backend that WEFT_BACKEND names. Each case starts with empty caches."""

import os
import signal
import subprocess

from harness import BUILD, Case, main

GUEST = BUILD / "tests/drivers/guest"
BACKEND = os.environ["WEFT_BACKEND"]
QUOTIENTS = f"0 {-(2**31)}"


class Signals(Case):
    def setUp(self) -> None:
        super().setUp()
        self.environment |= {"WEFT_BACKEND": BACKEND, "POCL_CACHE_DIR": f"{self.root}/pocl"}
        device = self.probe("current", WEFT_CACHE_DIR="off")[0]
        if device.startswith(("WEFT_ERROR_PLUGIN", "WEFT_ERROR_NO_DEVICE")):
            self.skipTest(device)
        self.division = self.guest("handle", "divide")[1]  # as it is without Weft

    def guest(self, *steps: str, **variables: object) -> list[str]:
        return self.finish(self.start(GUEST, *steps, **variables)).splitlines()

    def test_handlers_outlast_the_device_search_and_each_compile(self) -> None:
        for cache in "cold", "warm":
            with self.subTest(cache):
                lines = self.guest("handle", "open", "raise", "quotients", "list", "remainders", "raise", "divide")
                self.assertEqual(lines, ["ok", "ok", "caught", QUOTIENTS, "ok", "0 0", "caught", self.division])

    def test_a_program_without_handlers_gets_none(self) -> None:
        self.assertEqual(self.guest("list", "quotients"), ["ok", QUOTIENTS])

    if BACKEND != "cpu":

        def test_a_callers_kernel_is_built_in_the_background_and_may_divide_by_zero(self) -> None:
            lines = self.guest("handle", "build", "launch", "launch", "raise", "divide")
            self.assertEqual(lines, ["ok", "ok", *[self.division, "1 1"] * 2, "caught", self.division])

        def test_an_unhandled_division_by_zero_ends_the_program_as_it_does_without_weft(self) -> None:
            usual = subprocess.run([GUEST, "divide"], capture_output=True).returncode
            self.assertIn(usual, (0, -signal.SIGFPE))
            self.finish(self.start(GUEST, "list", "divide", WEFT_BACKEND="auto"), usual)
            self.finish(self.start(GUEST, "build", "launch"), usual)
            self.assertEqual(self.stderr, "")

        def test_auto_leaves_them_alone_whatever_it_chooses(self) -> None:
            lines = self.guest("handle", "quotients", "raise", "divide", WEFT_BACKEND="auto")
            self.assertEqual(lines, ["ok", QUOTIENTS, "caught", self.division])


main()
