"""The disk cache with a real driver's binaries."""

from harness import PROBE, Case, main


class OpenCL(Case):
    def setUp(self) -> None:
        super().setUp()
        self.environment |= {"WEFT_BACKEND": "opencl", "WEFT_FALLBACK": "error"}
        device = self.probe("current")[0]
        if device.startswith(("WEFT_ERROR_PLUGIN", "WEFT_ERROR_NO_DEVICE")):
            self.skipTest(device)
        self.cache = self.root / "home/.cache/weft"

    def test_a_kernel_is_reused_and_compiled_again_if_cut_short(self) -> None:
        self.assertEqual(self.probe("sum", "counts", WEFT_LOG="info"), ["6", "compiled"])
        self.assertIn("opencl: compiled", self.stderr)
        self.assertEqual(self.probe("sum", "counts"), ["6", "cached"])
        for entry in self.cache.iterdir():
            entry.write_bytes(entry.read_bytes()[: entry.stat().st_size // 2])
        self.assertEqual(self.probe("sum", "counts"), ["6", "compiled"])

    def test_no_path_or_setting_enters_a_kernels_source(self) -> None:
        """An entry is served only if its whole source is the same."""
        self.assertEqual(self.probe("sum", "counts"), ["6", "compiled"])
        odd = self.cache.rename(self.root / 'x" \\ $(touch here) `y` #error')
        self.environment["WEFT_CONFIG"] = str(self.write(f"{odd}/weft.ini", "[opencl]\nclblast = */ \\\n"))
        self.assertEqual(self.probe("sum", "counts", WEFT_CACHE_DIR=odd, WEFT_PLUGIN_PATH=odd), ["6", "cached"])
        self.assertEqual(list((self.root / "work").iterdir()), [])

    def test_eight_processes_share_a_cold_cache(self) -> None:
        for process in [self.start(PROBE, "sum") for _ in range(8)]:
            self.assertEqual(self.finish(process), "6\n")
        self.assertEqual(self.probe("sum", "counts"), ["6", "cached"])

    def test_a_forked_child_gets_an_error_and_no_hang(self) -> None:
        total, _, failure = self.probe("sum", "fork", "sum")
        self.assertEqual(total, "6")
        self.assert_fails(failure, "DEVICE", "fork")


main()
