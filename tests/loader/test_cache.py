"""The disk cache. The stub plugin fails if it is ever handed the wrong code."""

import os
import stat
from pathlib import Path

from harness import NOBODY, PROBE, Case, main


class Cache(Case):
    def setUp(self) -> None:
        super().setUp()
        self.install("good")
        self.cache = self.root / "home/.cache/weft"

    def fetch(self, *keys: object, **variables: object) -> list[str]:
        return self.probe(*(word for key in keys for word in ("kernel", key)), **variables)

    def entries(self) -> list[Path]:
        return sorted(self.cache.glob("stub-*"))

    def test_a_later_process_finds_a_kernel_that_is_private_to_the_user(self) -> None:
        self.addCleanup(os.umask, os.umask(0))
        self.assertEqual(self.fetch("a"), ["compiled"])
        self.assertEqual(self.fetch("a", "b"), ["cached", "compiled"])
        self.assertEqual([stat.S_IMODE(p.stat().st_mode) for p in [self.cache, *self.entries()]], [0o700, 0o600, 0o600])

    def test_a_damaged_entry_is_compiled_again_and_replaced(self) -> None:
        self.fetch("key")
        (entry,) = self.entries()
        whole = entry.read_bytes()
        cuts = [whole[:length] for length in (0, 10, 32, 2000, len(whole) - 1)]
        flips = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (6, 15, 16, 24, 999, len(whole) - 1)]
        for damaged in [*cuts, *flips, whole + b"\0", bytes(len(whole))]:
            entry.write_bytes(damaged)
            self.assertEqual(self.fetch("key", "key"), ["compiled", "cached"])

    def test_keys_are_compared_whole(self) -> None:
        self.fetch("emitter 1")
        (older,) = self.entries()
        self.fetch("emitter 2")
        (newer,) = set(self.entries()) - {older}
        older.replace(newer)
        self.assertEqual(self.fetch("emitter 2"), ["compiled"])

    def test_eight_processes_share_a_cold_cache(self) -> None:
        steps = [word for key in range(30) for word in ("kernel", key)]
        for process in [self.start(PROBE, *steps) for _ in range(8)]:
            self.assertLessEqual(set(self.finish(process).splitlines()), {"compiled", "cached"})
        self.assertEqual(len(list(self.cache.iterdir())), 30)
        self.assertEqual(self.fetch(*range(30)), ["cached"] * 30)

    def test_a_read_only_cache_still_serves(self) -> None:
        self.fetch("a")
        self.cache.chmod(0o500)
        # Without its capabilities, root too is bound by the mode.
        bound = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
        output = self.finish(self.start(*bound, PROBE, *["kernel", "a", "kernel", "b"] * 2, WEFT_LOG="warn"))
        self.assertEqual(output.split(), ["cached", "compiled"] * 2)
        self.assertEqual(self.stderr.count("Permission denied"), 1)

    def test_a_folder_that_cannot_be_made_only_costs_time(self) -> None:
        folder = self.write("file", "") / "cache"
        self.assertEqual(self.fetch("a", "a", WEFT_CACHE_DIR=folder, WEFT_LOG="warn"), ["compiled"] * 2)
        self.assert_mentions(self.stderr, folder, "Not a directory")

    def test_what_others_can_write_is_not_used(self) -> None:
        self.fetch("a")
        for mode in [0o707, 0o1777]:
            self.cache.chmod(mode)
            self.assertEqual(self.fetch("a", "b", WEFT_LOG="warn"), ["compiled"] * 2)
            self.assert_mentions(self.stderr, self.cache, "others can write")
        (entry,) = self.entries()
        self.cache.chmod(0o755)
        entry.chmod(0o666)
        self.assertEqual(self.fetch("a", "a"), ["compiled", "cached"])

    def test_a_group_may_write_to_the_folder_only_if_it_is_the_users_own(self) -> None:
        self.require_root()
        self.fetch("a")
        self.cache.chmod(0o775)
        self.assertEqual(self.fetch("a"), ["cached"])
        for owner, group, cause in [(0, NOBODY, "chmod go-w"), (NOBODY, 0, "set cache_dir")]:
            os.chown(self.cache, owner, group)
            self.assertEqual(self.fetch("a", WEFT_LOG="warn"), ["compiled"])
            self.assert_mentions(self.stderr, self.cache, cause)

    def test_the_cache_can_be_turned_off(self) -> None:
        for variables in [{"WEFT_CACHE_DIR": "off"}, {"WEFT_CACHE_LIMIT": "0"}]:
            self.assertEqual(self.fetch("a", "a", **variables), ["compiled"] * 2)
        self.assertEqual([*self.root.glob("home/*"), *self.root.glob("work/*")], [])

    def test_the_limit_evicts_the_least_recently_used_and_nothing_foreign(self) -> None:
        self.fetch(*range(4))
        foreign = self.write("home/.cache/weft/thesis.txt", "x" * 100_000)
        for path in self.cache.iterdir():
            os.utime(path, (1, 1))
        self.assertEqual(self.fetch(0, "new", WEFT_CACHE_LIMIT="10K"), ["cached", "compiled"])
        self.assertEqual(len(self.entries()), 2)
        self.assertEqual(self.fetch(0, "new"), ["cached"] * 2)
        self.assertTrue(foreign.exists())

    def test_the_limit_holds_through_a_long_run(self) -> None:
        for limit, size in [("0.25MiB", 256 << 10), ("100 kB", 100 << 10)]:
            self.fetch(*(f"{limit} {i}" for i in range(100)), WEFT_CACHE_LIMIT=limit)
            self.assertTrue(0.85 * size < sum(entry.stat().st_size for entry in self.entries()) <= size)

    def test_a_kernel_larger_than_the_limit_is_neither_stored_nor_read(self) -> None:
        self.assertEqual(self.fetch("a", "a", WEFT_CACHE_LIMIT="1K"), ["compiled"] * 2)
        self.assertEqual(self.fetch("a", "a"), ["compiled", "cached"])
        self.assertEqual(self.fetch("a", WEFT_CACHE_LIMIT="1K"), ["compiled"])

    def test_a_link_or_a_pipe_in_an_entrys_place_is_not_followed(self) -> None:
        self.fetch("a")
        (entry,) = self.entries()
        elsewhere = entry.rename(self.root / "elsewhere")
        entry.symlink_to(elsewhere)
        self.assertEqual(self.fetch("a", "a"), ["compiled", "cached"])
        entry.unlink()
        os.mkfifo(entry, 0o600)
        self.assertEqual(self.fetch("a", "a"), ["compiled", "cached"])


main()
