"""Runs the probe or the weft command as a user with an empty home, in a folder that lasts for one test."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WEFT_TEST_BUILD"]).resolve()
PROBE = BUILD / "tests/loader/probe"
STUBS = BUILD / "tests/loader/stubs"
NOBODY = 65534


def library_path(first: object) -> str:
    """Keeps the caller's folders, where inih may be."""
    return ":".join(filter(None, [str(first), os.environ.get("LD_LIBRARY_PATH")]))


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()
        (self.root / "work").mkdir()
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(("WEFT_", "XDG_"))}
        self.environment |= {"HOME": f"{self.root}/home", "WEFT_CONFIG": os.devnull, "WEFT_CPU_THREADS": "1"}
        self.stderr = ""

    def require_root(self) -> None:
        if os.geteuid() != 0:
            self.skipTest("only root can give a file to another user or group")

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, content: str | bytes) -> Path:
        """Makes this the one configuration file."""
        path = self.write("conf/weft.ini", content)
        self.environment["WEFT_CONFIG"] = str(path)
        return path

    def install(self, stub: str, name: str = "stub", folder: str = "plugins") -> Path:
        """Puts a stub plugin, as the backend `name`, in a folder. The usual folder is then searched."""
        self.environment["WEFT_PLUGIN_PATH"] = f"{self.root}/plugins"
        return self.write(f"{folder}/weft-{name}.so", (STUBS / f"{stub}.so").read_bytes())

    def relocate(self, folder: str) -> None:
        """Has programs use a copy of libweft in this folder."""
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        for library in BUILD.glob("lib/libweft.so*"):
            shutil.copy(library, self.root / folder, follow_symlinks=False)
        self.environment["LD_LIBRARY_PATH"] = library_path(self.root / folder)

    def start(self, *command: object, **variables: object) -> subprocess.Popen[str]:
        environment = self.environment | {name: str(value) for name, value in variables.items()}
        return subprocess.Popen(
            [str(word) for word in command],
            env=environment,
            cwd=self.root / "work",
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
        )

    def finish(self, process: subprocess.Popen[str], status: int = 0) -> str:
        output, self.stderr = process.communicate()
        self.assertEqual(process.returncode, status, output + self.stderr)
        return output

    def probe(self, *steps: object, **variables: object) -> list[str]:
        """One line for each step of probe.c."""
        return self.finish(self.start(PROBE, *steps, **variables)).splitlines()

    def setting(self, section: str, key: str, **variables: object) -> str:
        return self.probe("setting", section, key, **variables)[0]

    def get(self, backend: object, **variables: object) -> str:
        return self.probe("get", backend, **variables)[0]

    def assert_mentions(self, text: str, *parts: object) -> None:
        for part in parts:
            self.assertIn(str(part), text)

    def assert_fails(self, line: str, status: str, *parts: object) -> None:
        self.assertTrue(line.startswith(f"WEFT_ERROR_{status}: "), line)
        self.assert_mentions(line, *parts)


def main() -> None:
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
