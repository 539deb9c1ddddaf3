"""weft, weft devices and weft doctor, in an installation that has only stub plugins."""

import json
import re
from typing import Any

from harness import BUILD, Case, main

WEFT = BUILD / "bin/weft"


class Command(Case):
    def setUp(self) -> None:
        super().setUp()
        self.relocate("prefix/lib")
        self.cpu = self.install("no_gpu", "cpu", "prefix/lib/weft")

    def weft(self, *arguments: str, status: int = 0, **variables: object) -> str:
        return self.finish(self.start(WEFT, *arguments, **variables), status)

    def report(self, command: str, status: int = 0, **variables: object) -> Any:
        report = json.loads(self.weft(command, "--json", status=status, **variables))
        report["backends"] = {backend["name"]: backend for backend in report["backends"]}
        return report


class Usage(Command):
    def test_every_command_has_help(self) -> None:
        commands = re.findall(r"(?m)^  (\w+) ", self.weft("--help"))
        self.assertLessEqual({"devices", "doctor"}, set(commands))
        for command in commands:
            self.assert_mentions(self.weft(command, "--help"), f"Usage: weft {command}", "--json")

    def test_version(self) -> None:
        self.assertRegex(self.weft("--version"), r"^weft \d+\.\d+\.\d+, plugin ABI \d+\.\d+\n$")

    def test_a_mistake_is_named_on_standard_error(self) -> None:
        for arguments in [(), ("devises",), ("--json",), ("devices", "--jsno"), ("doctor", "extra")]:
            self.assertEqual(self.weft(*arguments, status=2), "")
            self.assert_mentions(self.stderr, "--help", *arguments[-1:])

    def test_output_that_is_lost_is_a_failure(self) -> None:
        self.finish(self.start("sh", "-c", '"$0" devices > /dev/full', WEFT), status=1)
        self.assertIn("cannot write", self.stderr)


class Devices(Command):
    def test_the_table_marks_the_device_that_programs_get(self) -> None:
        self.install("good", "acme")
        table = self.weft("devices", WEFT_BACKEND="acme", WEFT_ACME_DEVICE="4090")
        self.assertEqual(re.findall(r"(?m)^\* (\w+) +(\d)", table), [("acme", "2")])
        self.assertEqual(table.count("Stub "), 5)
        self.assertIn("cuda (not installed)", table)

    def test_json_lists_devices_without_opening_them(self) -> None:
        path = self.install("good", "acme")
        report = self.report("devices", WEFT_ACME_OPEN_MODE="busy")
        self.assertEqual(report["default"], {"backend": "cpu", "device": 0})
        self.assertEqual(list(report["backends"]), ["acme", "cpu", "cuda", "opencl"])
        acme = report["backends"]["acme"]
        self.assertEqual((acme["path"], acme["abi"]["major"], acme["error"]), (str(path), 1, None))
        self.assertEqual([device["type"] for device in acme["devices"]], ["cpu", "gpu", "gpu", "accelerator"])
        self.assertEqual([device["configured"] for device in acme["devices"]], [False, True, False, False])

    def test_json_is_valid_whatever_the_text(self) -> None:
        self.install("good", "acme")
        text = 'a\\b\t\n"\u00e9\U0001f9f5'
        device = self.report("devices", WEFT_ACME_FIRMWARE=text)["backends"]["acme"]["devices"][3]
        self.assertEqual((device["name"], device["driver"]), ('Stub "Tensor" Unit \ufffd', text))

    def test_settings_that_give_no_device_are_a_failure(self) -> None:
        self.assertIn("Stub Processor", self.weft("devices", status=1, WEFT_BACKEND="cuda"))
        self.assertIn("weft-cuda.so", self.stderr)


class Doctor(Command):
    def test_each_setting_has_its_origin(self) -> None:
        path = self.configure("[runtime]\nlog = off\nfallback = warn\n[cpu]\ndevice = 0\n")
        variables = {"WEFT_LOG": "warn", "WEFT_CPU_FIRMWARE": "7"}
        settings = [tuple(setting.values()) for setting in self.report("doctor", **variables)["settings"]]
        for setting in [
            ("runtime", "backend", "auto", "default", "default", 0),
            ("runtime", "fallback", "warn", "file", str(path), 3),
            ("runtime", "log", "warn", "environment", "WEFT_LOG", 0),
            ("cpu", "device", "0", "file", str(path), 5),
            ("cpu", "firmware", "7", "environment", "WEFT_CPU_FIRMWARE", 0),
        ]:
            self.assertEqual([found for found in settings if found[:2] == setting[:2]], [setting])
        self.assertRegex(self.weft("doctor", **variables), f"fallback = warn +; {re.escape(str(path))}:3\n")

    def test_each_place_is_listed_strongest_first(self) -> None:
        user = self.write("home/.config/weft/weft.ini", "[runtime]\nbackend = cpu\n")
        places = {place["path"]: place["found"] for place in self.report("doctor", WEFT_CONFIG="")["places"]}
        wanted = [str(user), f"{self.root}/prefix/etc/weft/conf.d", "/etc/weft/conf.d"]
        wanted += [f"{self.root}/prefix/etc/weft/weft.ini", "/etc/weft/weft.ini"]
        wanted += [f"{self.root}/plugins", str(self.cpu.parent), f"{self.root}/home/.cache/weft"]
        self.assertEqual([path for path in places if path in wanted], wanted)
        self.assertEqual([places[wanted[i]] for i in (0, 1, 5, 6)], [True, False, False, True])

    def test_each_broken_plugin_has_its_cause_and_advice(self) -> None:
        stubs = ["needs_library", "no_entry", "other_major", "null_slot", "no_device"]
        paths = [self.install(stub, stub) for stub in stubs]
        backends, text = self.report("doctor")["backends"], self.weft("doctor")
        for stub, path in zip(stubs, paths, strict=True):
            self.assertEqual(backends[stub]["path"], str(path))
            self.assertIn(backends[stub]["error"], self.get(stub))
            self.assert_mentions(text, backends[stub]["error"], backends[stub]["advice"])
        self.assertEqual(len({backends[name]["advice"] for name in [*stubs, "cuda"]}), 6)
        self.assertEqual(backends["other_major"]["abi"]["major"], 2)

    def test_backends_that_only_settings_name_are_listed(self) -> None:
        self.configure("[npu]\ndevice = 0\n")
        backends = self.report("doctor", WEFT_MY_CARD_LIBRARY=self.cpu)["backends"]
        self.assertIn("did you mean 'cpu'?", backends["npu"]["error"])
        self.assertEqual(backends["my_card"]["status"], "WEFT_OK")

    def test_an_invalid_file_is_reported_with_what_came_before_it(self) -> None:
        path = self.configure("[runtime]\nfallback = warn\nbakend = cpu\n")
        report = self.report("doctor", status=1)
        self.assertEqual((report["status"], report["default"]), ("WEFT_ERROR_CONFIG", None))
        self.assertEqual(report["places"], [{"kind": "file", "path": str(path), "found": True}])
        self.assert_mentions(self.weft("doctor", status=1), "fallback = warn", f"{path}:3", "did you mean 'backend'?")

    def test_a_bad_key_of_an_unused_backend_is_a_failure(self) -> None:
        self.install("good", "acme")
        self.configure("[acme]\nfirmwere = 2\n")
        self.assert_mentions(self.weft("doctor", status=1), "did you mean 'firmware'?", "Programs run on cpu")

    def test_likely_mistakes_are_warnings(self) -> None:
        self.assertEqual(self.report("doctor", WEFT_BACKEND="cpu", WEFT_UNRELATED="1")["warnings"], [])
        for variable, meant in [
            ("WEFT_BAKEND", "WEFT_BACKEND"),
            ("WEFT_RUNTIME_LOG", "WEFT_LOG"),
            ("WEFT_FIRMWARE", "WEFT_[A-Z]+_FIRMWARE"),
            ("WEFT_CPU_FIRMWAR", "WEFT_CPU_FIRMWARE"),
        ]:
            output = self.weft("doctor", **{variable: "1"})
            self.assertRegex(output, f"{variable} has no effect; did you mean {meant}[?]")
        (self.root / "work").chmod(0o777)
        self.assertIn("others can write", self.weft("doctor", WEFT_CACHE_DIR=self.root / "work"))


main()
