"""Choosing a backend and a device."""

import re

from harness import Case, main


class Lists(Case):
    def test_auto_takes_cuda_then_an_opencl_gpu_then_the_cpu_and_loads_no_more(self) -> None:
        for cuda, opencl, chosen, loaded in [
            ("good", "good", "cuda 1", ["cuda"]),
            ("no_device", "good", "opencl 1", ["cuda", "opencl"]),
            ("needs_library", "no_gpu", "cpu 0", ["opencl", "cpu"]),
        ]:
            with self.subTest(chosen):
                self.install(cuda, "cuda")
                self.install(opencl, "opencl")
                self.assertEqual(self.probe("current", "error", WEFT_LOG="info"), [chosen, ""])
                self.assertEqual(re.findall(r"(\w+): loaded /", self.stderr), loaded)

    def test_a_list_takes_the_first_that_opens(self) -> None:
        for stub, name in [("null_slot", "broken"), ("good", "busy"), ("no_gpu", "opencl")]:
            self.install(stub, name)
        self.assertEqual(self.get("absent, broken, busy, opencl, cpu", WEFT_BUSY_OPEN_MODE="busy"), "opencl 0")

    def test_a_list_that_runs_out_gives_every_cause(self) -> None:
        self.install("no_device")
        self.assert_fails(self.get("absent, stub"), "NO_DEVICE", "weft-absent.so", "unplugged")

    def test_a_list_does_not_hide_an_invalid_setting(self) -> None:
        self.install("good")
        failure = self.get("absent, stub, cpu", WEFT_STUB_OPEN_MODE="fast")
        self.assert_fails(failure, "CONFIG", "WEFT_STUB_OPEN_MODE", "'fast'", "expected busy")

    def test_success_and_reports_keep_the_callers_last_error(self) -> None:
        self.install("no_device", "cuda")
        self.install("no_device", "opencl")
        failure, _, _, kept = self.probe("get", "absent", "get", "cuda, cpu", "inspect", "error")
        self.assertEqual(failure, f"WEFT_ERROR_PLUGIN: {kept}")

    def test_an_empty_request_is_an_error(self) -> None:
        self.assert_fails(self.get(" ,"), "ARGUMENT", "names no backend")


class Devices(Case):
    def setUp(self) -> None:
        super().setUp()
        self.install("good")

    def test_device_is_an_index_a_type_or_part_of_a_name(self) -> None:
        wishes = {"": 1, "0": 0, "3": 3, "CPU": 0, "gpu": 1, "accelerator": 3, "default": 2, "tensor": 3, "4090": 2}
        for wish, index in wishes.items():
            self.assertEqual(self.get("stub", WEFT_STUB_DEVICE=wish), f"stub {index}", wish)

    def test_without_a_gpu_or_a_default_the_first_device_serves(self) -> None:
        self.install("no_gpu")
        self.assertEqual(self.get("stub"), "stub 0")
        self.assertEqual(self.get("stub", WEFT_STUB_DEVICE="default"), "stub 0")
        self.assert_fails(self.get("stub", WEFT_STUB_DEVICE="gpu"), "NO_DEVICE")

    def test_a_device_that_is_not_there_lists_those_that_are(self) -> None:
        for wish in ["4", "radeon"]:
            failure = self.get("stub", WEFT_STUB_DEVICE=wish)
            self.assert_fails(failure, "NO_DEVICE", f"'{wish}'", "WEFT_STUB_DEVICE", "2: Stub Graphics 4090 (gpu)")

    def test_an_index_in_the_call_beats_the_setting(self) -> None:
        found, beyond, negative = self.probe(
            "index", "stub", 2, "index", "stub", 4, "index", "stub", -2, WEFT_STUB_DEVICE=0
        )
        self.assertEqual(found, "stub 2")
        self.assert_fails(beyond, "NO_DEVICE", "no device 4")
        self.assert_fails(negative, "ARGUMENT", "-2")

    def test_a_backends_keys_are_checked_when_it_is_used(self) -> None:
        for key, fix in [
            ("firmwere", "did you mean 'firmware'?"),
            ("fallback", "belongs under [runtime]"),
            ("colour", "expected library, device, firmware, open_mode or kernel"),
        ]:
            path = self.configure(f"[stub]\nFirmware = 2\n{key} = warn\n")
            other, failure = self.probe("get", "cpu", "get", "stub")
            self.assertEqual(other, "cpu 0")
            self.assert_fails(failure, "CONFIG", f"{path}:3", key, fix)

    def test_a_slip_in_a_backends_section_is_an_error_unless_it_names_another_backend(self) -> None:
        for section in ["stubs", "sutb", "stb"]:
            path = self.configure(f"[{section}]\ndevice = 3\n")
            self.assert_fails(self.get("stub"), "CONFIG", f"{path}:2", f"[{section}]", "did you mean [stub]?")
        self.install("good", "stub2")
        self.configure("[stub2]\ndevice = 3\n[stub3]\nlibrary = elsewhere.so\n[npu]\nthreads = 2\n")
        self.assertEqual(self.probe("get", "stub", "get", "cpu", "error"), ["stub 1", "cpu 0", ""])

    def test_a_key_reaches_the_plugin_however_it_is_spelt(self) -> None:
        self.configure("[Stub]\nOpen-Mode = busy\n")
        self.assert_fails(self.get("stub"), "DEVICE", "the card is busy")


class Forks(Case):
    def test_the_cpu_computes_in_a_child(self) -> None:
        self.assertEqual(self.probe("sum", "fork", "sum", WEFT_BACKEND="cpu", WEFT_CPU_THREADS=2), ["6", "child", "6"])

    def test_a_driver_that_the_parent_started_is_refused(self) -> None:
        self.install("good")
        _, _, total, other, listed = self.probe(
            "sum", "fork", "sum", "index", "stub", 2, "get", "stub, cpu", WEFT_BACKEND="stub"
        )
        self.assert_fails(total, "DEVICE", "fork")
        self.assert_fails(other, "DEVICE", "fork")
        self.assertEqual(listed, "cpu 0")

    def test_a_child_may_start_a_driver_itself(self) -> None:
        self.install("good")
        self.assertEqual(self.probe("get", "cpu", "fork", "get", "stub"), ["cpu 0", "child", "stub 1"])

    def test_a_fork_among_busy_threads_leaves_no_lock_held(self) -> None:
        self.install("forkable")
        self.assertEqual(self.probe("storm"), ["ok"])


main()
