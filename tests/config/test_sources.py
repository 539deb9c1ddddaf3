"""Which source wins, what paths mean, and which values are valid."""

from harness import Case, library_path, main


def naming(backend: str) -> str:
    return f"[runtime]\nbackend = {backend}\n"


class Precedence(Case):
    def setUp(self) -> None:
        super().setUp()
        self.relocate("prefix/lib")
        self.environment |= {"WEFT_CONFIG": "", "XDG_CONFIG_DIRS": f"{self.root}/first:{self.root}/second"}

    def test_each_source_overrides_those_before_it(self) -> None:
        for rank, name in enumerate(
            [
                "prefix/etc/weft/weft.ini",
                "second/weft/weft.ini",
                "first/weft/weft.ini",
                "prefix/etc/weft/conf.d/10-x.ini",
                "prefix/etc/weft/conf.d/9-x.ini",
                "prefix/etc/weft/conf.d/Z.ini",
                "prefix/etc/weft/conf.d/a.ini",
                "first/weft/conf.d/0.ini",
                "home/.config/weft/weft.ini",
            ]
        ):
            self.write(name, naming(f"rank{rank}") + f"[acme]\nkey{rank} = set\n")
            self.assertEqual(self.setting("runtime", "backend"), f"rank{rank}", name)
        self.assertEqual(self.setting("acme", "key0"), "set")
        read = ["setting", "runtime", "backend"]
        steps = [*read, "configure", "runtime", "backend", "api", *read, "configure", "runtime", "backend", "NULL"]
        self.assertEqual(self.probe(*steps, *read, WEFT_BACKEND="shell"), ["shell", "ok", "api", "ok", "shell"])

    def test_the_system_folder_is_found_from_any_usual_library_folder(self) -> None:
        for prefix, folder in [("a", "lib64"), ("b", "lib/x86_64-linux-gnu")]:
            self.relocate(f"{prefix}/{folder}")
            self.write(f"{prefix}/etc/weft/weft.ini", naming(prefix))
            self.assertEqual(self.setting("runtime", "backend"), prefix)

    def test_a_library_loaded_by_a_relative_path_outlives_a_change_of_directory(self) -> None:
        self.write("prefix/etc/weft/weft.ini", naming("mine"))
        steps = ["chdir", "/", "setting", "runtime", "backend"]
        self.assertEqual(self.probe(*steps, LD_LIBRARY_PATH=library_path("../prefix/lib")), ["ok", "mine"])

    def test_backups_and_hidden_files_are_no_drop_ins(self) -> None:
        self.write("first/weft/conf.d/a.ini", naming("real"))
        for name in ["b.ini~", "b.ini.dpkg-old", ".#b.ini", "README"]:
            self.write(f"first/weft/conf.d/{name}", "not a setting")
        self.assertEqual(self.setting("runtime", "backend"), "real")

    def test_xdg_config_home_moves_the_users_file(self) -> None:
        self.write("home/.config/weft/weft.ini", naming("home"))
        self.write("other/weft/weft.ini", naming("other"))
        self.assertEqual(self.setting("runtime", "backend", XDG_CONFIG_HOME=self.root / "other"), "other")

    def test_weft_config_replaces_the_search(self) -> None:
        self.write("home/.config/weft/weft.ini", naming("home"))
        self.write("first/weft/weft.ini", "not even read")
        self.write("work/mine.ini", naming("mine"))
        self.assertEqual(self.setting("runtime", "backend", WEFT_CONFIG="/dev/null"), "auto")
        self.assertEqual(self.setting("runtime", "backend", WEFT_CONFIG="mine.ini"), "mine")

    def test_the_working_directory_is_never_searched(self) -> None:
        for name in ["weft.ini", "weft/weft.ini", ".config/weft/weft.ini", "weft/conf.d/a.ini"]:
            self.write(f"work/{name}", "[acme]\nplanted = yes\n")
        self.assertEqual(self.setting("acme", "planted", HOME=".", XDG_CONFIG_HOME=".", XDG_CONFIG_DIRS=":."), "")


class Values(Case):
    def test_variables_are_named_after_section_and_key(self) -> None:
        self.assertEqual(self.setting("runtime", "cache_limit", WEFT_CACHE_LIMIT="1G"), "1G")
        self.assertEqual(self.setting("my-card", "queue_depth", WEFT_MY_CARD_QUEUE_DEPTH="4"), "4")

    def test_an_invalid_variable_is_named_and_can_be_overridden(self) -> None:
        steps = ["get", "cpu", "configure", "runtime", "fallback", "warn", "get", "cpu"]
        first, _, second = self.probe(*steps, WEFT_FALLBACK="maybe")
        self.assert_fails(first, "CONFIG", "WEFT_FALLBACK", "'maybe'", "allow, warn or error")
        self.assertEqual(second, "cpu 0")

    def test_a_refused_call_changes_nothing(self) -> None:
        for section, key, value, cause in [
            ("runtime", "fallback", "maybe", "'maybe'"),
            ("runtime", "falback", "warn", "did you mean 'fallback'?"),
            ("runtim", "fallback", "warn", "did you mean [runtime]?"),
            ("cpu", "device", "x" * 5000, "longer than"),
        ]:
            refusal, kept = self.probe("configure", section, key, value, "setting", "runtime", "fallback")
            self.assert_fails(refusal, "CONFIG", "weft_configure", cause)
            self.assertEqual(kept, "allow")

    def test_paths_in_a_file_start_at_that_file(self) -> None:
        conf = self.configure(
            "[runtime]\ncache_dir = ~/c\nplugin_path = a:./b, /c::~\n"
            "[acme]\nlibrary = acme.so\ncompiler = libs/libcc.so.13\nimage = ../x.bin\nratio = 1/2\nbare = libcc.so\n"
        ).parent
        for section, key, value in [
            ("runtime", "cache_dir", f"{self.root}/home/c"),
            ("runtime", "plugin_path", f"{conf}/a|{conf}/b|/c|{self.root}/home"),
            ("acme", "library", f"{conf}/acme.so"),
            ("acme", "compiler", f"{conf}/libs/libcc.so.13"),
            ("acme", "image", f"{conf}/../x.bin"),
            ("acme", "ratio", "1/2"),
            ("acme", "bare", "libcc.so"),
        ]:
            self.assertEqual(self.setting(section, key), value)

    def test_other_paths_start_at_the_working_directory_of_their_time(self) -> None:
        read, call = ["setting", "runtime", "cache_dir"], ["configure", "runtime", "cache_dir", "c"]
        self.assertEqual(self.probe(*read, "chdir", "/", *read, WEFT_CACHE_DIR="c")[2], f"{self.root}/work/c")
        self.assertEqual(self.probe(*call, "chdir", "/", *read, *call, *read)[2:], [f"{self.root}/work/c", "ok", "/c"])

    def test_the_cache_follows_xdg_and_is_off_without_a_home(self) -> None:
        self.assertEqual(self.setting("runtime", "cache_dir"), f"{self.root}/home/.cache/weft")
        self.assertEqual(self.setting("runtime", "cache_dir", XDG_CACHE_HOME="/fast"), "/fast/weft")
        self.assertEqual(self.setting("runtime", "cache_dir", HOME=""), "off")
        self.assertEqual(self.setting("runtime", "cache_dir", HOME="", WEFT_CACHE_DIR="~/c"), "off")

    def test_a_line_break_cannot_add_a_relative_folder_to_the_search(self) -> None:
        self.install("good", folder="work/near")
        self.assert_fails(self.get("stub", WEFT_PLUGIN_PATH="/opt\nnear"), "CONFIG", "WEFT_PLUGIN_PATH", "line break")

    def test_sizes(self) -> None:
        for size in ["0", "none", "4096", "64M", "64 mb", "2GiB", "1.5g", "1T"]:
            self.assertEqual(self.get("cpu", WEFT_MEMORY_LIMIT=size), "cpu 0", size)
        for size in ["-1", "G", "1.5", "1,5G", "64X", "1e9", "50%", "99999999T", "9" * 30]:
            self.assert_fails(self.get("cpu", WEFT_MEMORY_LIMIT=size), "CONFIG", "WEFT_MEMORY_LIMIT", size)


main()
