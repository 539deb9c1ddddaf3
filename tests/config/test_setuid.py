"""Whoever starts a privileged program must not choose the code that it loads."""

import os
import shutil
import stat

from harness import BUILD, NOBODY, PROBE, Case, main


class Privileged(Case):
    def check(self, user: int, group: int, bit: int) -> None:
        self.require_root()
        if "not found" in self.finish(self.start("ldd", PROBE, LD_LIBRARY_PATH="")):
            self.skipTest("a library is found only through LD_LIBRARY_PATH, which a privileged program ignores")
        self.root.chmod(0o755)
        self.install("good")
        for name in ["home/.config/weft/weft.ini", "xdg/weft/weft.ini", "conf/weft.ini"]:
            path = self.write(name, "[runtime]\nbackend = stub\n")
        self.environment |= {"XDG_CONFIG_DIRS": f"{self.root}/xdg", "WEFT_CONFIG": str(path), "WEFT_BACKEND": "stub"}
        steps = ["secure", "setting", "runtime", "backend", "get", "stub"]
        self.assertEqual(self.probe(*steps), ["plain", "stub", "stub 1"])

        program = shutil.copy(PROBE, self.root)
        os.chown(program, user, group)
        os.chmod(program, 0o750 | bit)
        mode, backend, device = self.finish(self.start(program, *steps)).splitlines()
        if mode != "secure":
            self.skipTest("this system ignores the setuid and setgid bits here")
        self.assertNotEqual(backend, "stub")
        self.assert_fails(device, "PLUGIN", "was not found")

    def test_a_setuid_program_ignores_the_environment(self) -> None:
        if not all(folder.stat().st_mode & stat.S_IXOTH for folder in [BUILD, *BUILD.parents]):
            self.skipTest("another user cannot reach the build folder")
        self.check(NOBODY, 0, stat.S_ISUID)

    def test_a_setgid_program_ignores_the_environment(self) -> None:
        self.check(0, NOBODY, stat.S_ISGID)


main()
