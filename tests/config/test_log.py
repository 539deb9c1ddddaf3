"""What the log says, and where it goes."""

from harness import Case, main


class Log(Case):
    def setUp(self) -> None:
        super().setUp()
        self.plugin = self.install("good")
        self.environment["WEFT_BACKEND"] = "stub"

    def test_the_library_is_silent_unless_asked(self) -> None:
        self.assertEqual(self.probe("kernel", "k", "sum"), ["compiled", "6"])
        self.assertEqual(self.stderr, "")

    def test_info_has_loads_compiles_and_fallbacks(self) -> None:
        self.probe("kernel", "k", "kernel", "k", "sum", WEFT_LOG="info")
        self.assert_mentions(self.stderr, f"weft: stub: loaded {self.plugin}", "compiled", "disk cache", "fallback")

    def test_only_trace_has_each_launch(self) -> None:
        def lines(level: str, sums: int) -> int:
            self.probe(*["sum"] * sums, WEFT_LOG=level, WEFT_BACKEND="cpu")
            return self.stderr.count("\n")

        self.assertEqual(lines("info", 4) - lines("info", 1), 0)
        self.assertEqual(lines("trace", 4) - lines("trace", 1), 3)

    def test_fallback_warn_is_heard_with_the_log_off(self) -> None:
        self.assertEqual(self.probe("sum", WEFT_FALLBACK="warn"), ["6"])
        self.assertRegex(self.stderr, r"^weft: warning: stub: fallback: .* on the host\n$")

    def test_a_callback_takes_the_place_of_the_setting(self) -> None:
        self.probe("callback", 2, "current", WEFT_LOG="trace")
        self.assertIn(f"callback 2: stub: loaded {self.plugin}", self.stderr)
        self.assertNotRegex(self.stderr, "(?m)^weft: ")
        self.probe("callback", 0, "sum", WEFT_LOG="trace", WEFT_FALLBACK="warn")
        self.assertEqual(self.stderr, "")

    def test_removing_the_callback_brings_the_setting_back(self) -> None:
        self.probe("callback", 2, "callback", -1, "current", WEFT_LOG="info")
        self.assertIn("weft: stub: loaded", self.stderr)

    def test_the_level_can_change_while_a_device_is_open(self) -> None:
        self.probe("current", "configure", "runtime", "log", "info", "sum")
        self.assertIn("fallback", self.stderr)
        self.assertNotIn("stub: loaded", self.stderr)


main()
