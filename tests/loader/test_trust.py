"""Code is not loaded from where others can write, and nothing starts a program."""

import os
import re
import shutil
import stat
from pathlib import Path

from harness import BUILD, NOBODY, PROBE, Case, main


class Plugins(Case):
    def setUp(self) -> None:
        super().setUp()
        self.plugin = self.install("good", folder="outer/inner")
        self.environment["WEFT_PLUGIN_PATH"] = str(self.plugin.parent)
        self.way = [self.plugin, self.plugin.parent, self.root / "outer"]

    def assert_refused(self, culprit: Path, cause: str, **variables: object) -> None:
        self.assert_fails(self.get("stub", **variables), "PLUGIN", f"is not safe to load: {culprit} {cause}")

    def test_a_file_or_folder_that_all_can_write_is_refused_however_it_is_named(self) -> None:
        for place in self.way:
            place.chmod(0o757)
            self.assert_refused(place, "can be written by every user; run chmod go-w on it")
            self.assert_refused(place, "can be written", WEFT_STUB_LIBRARY="../outer/./inner//weft-stub.so")
            self.assert_fails(self.get(self.plugin), "PLUGIN", f"{place} can be written")
            place.chmod(0o755)
        self.assertEqual(self.get("stub"), "stub 1")

    def test_a_sticky_folder_may_lie_on_the_way_but_not_hold_the_file(self) -> None:
        (self.root / "outer").chmod(0o1777)
        self.assertEqual(self.get("stub"), "stub 1")
        self.plugin.parent.chmod(0o1777)
        self.assert_refused(self.plugin.parent, "can be written by every user; move the file")

    def test_each_link_in_a_chain_counts(self) -> None:
        first, second = self.root / "first/weft-stub.so", self.root / "second/link"
        for link, target in [(first, "../second/link/weft-stub.so"), (second, self.plugin.parent)]:
            link.parent.mkdir()
            link.symlink_to(target)
        self.assertEqual(self.get("stub", WEFT_STUB_LIBRARY=first), "stub 1")
        for place in [first.parent, second.parent, *self.way]:
            place.chmod(0o757)
            self.assert_refused(place, "can be written", WEFT_STUB_LIBRARY=first)
            place.chmod(0o755)

    def test_a_pipe_is_not_waited_for(self) -> None:
        self.plugin.unlink()
        os.mkfifo(self.plugin, 0o600)
        self.assert_refused(self.plugin, "is not a regular file")

    def test_other_users_and_groups_are_refused_but_not_the_owners_own_group(self) -> None:
        self.require_root()
        for place in self.way:
            place.chmod(0o775)
            os.chown(place, NOBODY, 0)
            self.assert_refused(place, "belongs to another user; use a copy")
            os.chown(place, 0, NOBODY)
            self.assert_refused(place, "can be written by its group; run chmod g-w")
            os.chown(place, 0, 0)
        self.assertEqual(self.get("stub"), "stub 1")

    def test_a_containers_nameless_user_may_have_a_umask_of_002(self) -> None:
        self.require_root()
        self.relocate("lib")
        probe = shutil.copy(PROBE, self.root / "lib")
        self.root.chmod(0o755)
        user = 54321
        for place in self.way:
            os.chown(place, user, user)
            place.chmod(0o775)
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        self.assertEqual(self.finish(self.start(*become, probe, "get", "stub")), "stub 1\n")

    def test_those_who_can_replace_libweft_may_supply_plugins(self) -> None:
        self.require_root()
        self.relocate("lib")
        for place in [self.root / "lib", *self.way]:
            os.chown(place, NOBODY, NOBODY)
            place.chmod(0o775)
        self.assertEqual(self.get("stub"), "stub 1")

    def test_libweft_in_a_sticky_folder_vouches_for_nobody(self) -> None:
        self.relocate("outer")
        (self.root / "outer").chmod(stat.S_ISVTX | 0o777)
        self.plugin.chmod(0o757)
        self.assert_refused(self.plugin, "can be written by every user")


class Vendors(Case):
    def test_a_library_that_a_setting_names_is_held_to_the_same_rule(self) -> None:
        library = self.install("good", folder="work/libs")
        command = [BUILD / "bin/weft", "doctor"]
        for mode, cause in [(0o755, "has no function"), (0o757, f"{library.parent} can be written by every user")]:
            library.parent.chmod(mode)
            for name in [library, "libs/weft-stub.so"]:
                self.assertIn(cause, self.finish(self.start(*command, WEFT_BACKEND="cpu", WEFT_CPU_BLAS=name), 1))

    def test_no_library_can_start_a_program(self) -> None:
        for library in [*BUILD.glob("lib/libweft*.so"), *BUILD.glob("lib/weft/*.so")]:
            imports = self.finish(self.start("nm", "--dynamic", "--undefined-only", library))
            self.assertRegex(imports, r" U \w+")
            starters = re.findall(r" U (system|popen|f?exec[lv]\w*|posix_spawnp?|wordexp)\b", imports)
            self.assertEqual(starters, [], library)


main()
