"""Finding a plugin, and the handshake."""

import re

from harness import BUILD, STUBS, Case, main


class Failures(Case):
    def test_each_fault_has_its_own_message_and_the_library_stays_usable(self) -> None:
        for stub, status, cause in [
            ("needs_library", "PLUGIN", "needs a library that cannot be loaded: libstub_vendor.so"),
            ("no_entry", "PLUGIN", "does not export weft_plugin_entry"),
            ("other_major", "PLUGIN", "built for plugin ABI 2."),
            ("null_slot", "PLUGIN", "required slot 'download'"),
            ("too_short", "PLUGIN", "too short"),
            ("no_device", "NO_DEVICE", "finds no device: the card is unplugged"),
        ]:
            with self.subTest(stub):
                path = self.install(stub)
                failure, _, total = self.probe(
                    "current", "configure", "runtime", "backend", "cpu", "sum", WEFT_BACKEND="stub"
                )
                self.assert_fails(failure, status, "'stub'", path, cause)
                self.assertEqual(total, "6")

    def test_an_absent_backend_lists_the_places_and_the_others(self) -> None:
        self.install("good", "acme")
        parts = ["weft-acne.so", self.root / "plugins", BUILD / "lib/weft", " cpu", "did you mean 'acme'?"]
        self.assert_fails(self.get("acne"), "PLUGIN", *parts)

    def test_asking_for_a_gpu_does_not_suggest_the_cpu(self) -> None:
        self.assertTrue(self.get("gpu").endswith("; 'auto' takes a GPU if there is one"))

    def test_an_absent_library_names_the_setting(self) -> None:
        path = self.configure("[cpu]\nlibrary = gone.so\n")
        self.assert_fails(self.get("cpu"), "PLUGIN", f"{path}:2", path.parent / "gone.so")

    def test_a_damaged_file_is_an_error(self) -> None:
        path = self.install("good")
        for content in [path.read_bytes()[:5000], b"", b"text " * 100]:
            path.write_bytes(content)
            self.assert_fails(self.get("stub"), "PLUGIN", path, "cannot be loaded")

    def test_a_mended_plugin_loads_in_the_same_process(self) -> None:
        broken, mended = self.install("other_major"), self.install("good", "mended")
        self.assertEqual(self.probe("get", "stub", "rename", mended, broken, "get", "stub")[1:], ["ok", "stub 1"])


class Versions(Case):
    def test_shorter_and_longer_tables_work_without_their_unknown_slots(self) -> None:
        for stub in ["shorter", "longer"]:
            with self.subTest(stub):
                self.install(stub)
                total, scanned, lock = self.probe("sum", "scan", "lock", WEFT_BACKEND="stub")
                self.assertEqual((total, scanned), ("6", "10"))
                self.assert_fails(lock, "UNSUPPORTED")


class Search(Case):
    def test_library_comes_before_plugin_path_before_the_installed_folder(self) -> None:
        self.relocate("lib")
        places = [self.install("good", folder=folder) for folder in ["named", "one", "two", "lib/weft"]]
        variables = {"WEFT_STUB_LIBRARY": places[0], "WEFT_PLUGIN_PATH": f"{self.root}/one:{self.root}/two"}
        for place in places:
            self.assertEqual(self.get("stub", WEFT_LOG="info", **variables), "stub 1")
            self.assertIn(f"loaded {place},", self.stderr)
            place.unlink()
            variables["WEFT_STUB_LIBRARY"] = ""

    def test_a_broken_plugin_is_not_passed_over_for_a_later_one(self) -> None:
        self.assert_fails(self.get("cpu", WEFT_PLUGIN_PATH=self.install("no_entry", "cpu").parent), "PLUGIN")

    def test_a_section_can_name_a_library_beside_its_file(self) -> None:
        self.install("good", "any", "conf/libs")
        self.configure("[runtime]\nbackend = acme\n[acme]\nlibrary = libs/weft-any.so\n")
        self.assertEqual(self.probe("current"), ["acme 1"])

    def test_a_path_is_a_backend_named_after_its_file(self) -> None:
        path = self.install("good", "acme", "work/a, b")
        self.assertEqual(self.get(path), "acme 1")
        self.assertEqual(self.get("a, b/weft-acme.so", WEFT_ACME_DEVICE=3), "acme 3")
        self.assertEqual(self.get(STUBS / "good.so"), "good 1")
        self.assert_fails(self.probe("get", path, "get", "acme")[1], "PLUGIN", "was not found")
        self.assert_fails(self.get("./gone.so"), "PLUGIN", "./gone.so", "No such file")

    def test_a_name_cannot_leave_the_plugin_folder(self) -> None:
        path = self.install("good", "outside", ".")
        (self.root / "plugins/weft-x").mkdir(parents=True)
        for name in ["x/../../weft-outside", "..", "x" * 300]:
            self.assert_fails(self.get(name), "PLUGIN", "is not a backend")
        for name in ["x/../../weft-outside", path]:
            self.assert_fails(self.probe("current", WEFT_BACKEND=name)[0], "CONFIG", "WEFT_BACKEND")

    def test_an_empty_folder_in_the_path_is_not_the_working_directory(self) -> None:
        self.install("good", folder="work")
        self.assert_fails(self.get("stub", WEFT_PLUGIN_PATH=":"), "PLUGIN", "was not found")


class Vendors(Case):
    def test_the_library_links_no_vendor_library(self) -> None:
        dynamic = self.finish(self.start("readelf", "--dynamic", BUILD / "lib/libweft.so"))
        needed = set(re.findall(r"NEEDED.*\[lib([^.]+)", dynamic))
        self.assertIn("c", needed)
        self.assertLessEqual(needed, {"c", "m", "dl", "pthread", "inih", "asan", "ubsan", "tsan"})

    def test_the_cpu_works_without_an_opencl_platform_or_a_cuda_device(self) -> None:
        hidden = {"OCL_ICD_VENDORS": self.root / "work", "OCL_ICD_FILENAMES": "", "CUDA_VISIBLE_DEVICES": "-1"}
        opencl, cuda, chosen, total = self.probe("get", "opencl", "get", "cuda", "current", "sum", **hidden)
        self.assertEqual((chosen, total), ("cpu 0", "6"))
        for name, failure, cause in [("opencl", opencl, "platform"), ("cuda", cuda, "CUDA")]:
            if (BUILD / f"lib/weft/weft-{name}.so").exists():
                self.assert_fails(failure, "NO_DEVICE", f"weft-{name}.so", cause)
            else:
                self.assert_fails(failure, "PLUGIN", "was not found")


main()
