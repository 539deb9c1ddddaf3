"""Files as people save them read like clean ones, and mistakes name the file and line."""

import re

from harness import SOURCE, Case, main

CLEAN = "[runtime]\nbackend = cpu\nfallback = warn\n\n[cpu]\nthreads = 3\n"


class Reading(Case):
    def test_untidy_files_read_like_the_clean_one(self) -> None:
        windows = CLEAN.replace("\n", "\r\n")
        forms: dict[str, str | bytes] = {
            "clean": CLEAN,
            "a long comment": "; " + "x" * 197 + "backend = cuda" * 22 + "\n" + CLEAN,
            "a long comment after a value": CLEAN.replace("warn", "warn ; " + "x" * 500),
            "# after a value": CLEAN.replace("warn", "warn  # it's safer"),
            "a comment after a section": CLEAN.replace("]", "]; note"),
            "indented keys": CLEAN.replace("\n", "\n \t"),
            "capitals": CLEAN.upper(),
            "Backend = CPU": CLEAN.replace("backend = cpu", "Backend = CPU"),
            "double quotes": re.sub(r"= (\w+)", r'= "\1"', CLEAN),
            "single quotes": re.sub(r"= (\w+)", r"= '\1' # quoted", CLEAN),
            "curly quotes": re.sub(r"= (\w+)", "= \u201c\\1\u201d", CLEAN),
            "no-break spaces": CLEAN.replace(" ", "\u00a0"),
            "colons": CLEAN.replace(" =", ":"),
            "semicolons as in C": re.sub(r"= (\w+)", r"= \1;", CLEAN),
            "blanks in brackets": CLEAN.replace("[", "[ ").replace("]", " ]"),
            "CRLF": windows,
            "CR": CLEAN.replace("\n", "\r"),
            "no last newline": CLEAN.rstrip(),
            "a BOM": "\ufeff" + windows,
            "UTF-16": windows.encode("utf-16"),
            "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
            "a Latin-1 comment": ("; caf\u00e9\n" + CLEAN).encode("latin-1"),
            "said twice": CLEAN + CLEAN,
        }
        steps = ["setting", "runtime", "backend", "setting", "runtime", "fallback", "setting", "cpu", "threads"]
        for form, content in forms.items():
            with self.subTest(form):
                self.configure(content)
                self.assertEqual(self.probe(*steps, WEFT_CPU_THREADS=""), ["cpu", "warn", "3"])

    def test_values_keep_what_belongs_to_them(self) -> None:
        for written, value in [
            ('"a ; b # c"', "a ; b # c"),
            ("O'Brien's GPU", "O'Brien's GPU"),
            ("card#2", "card#2"),
            ("a=b:c", "a=b:c"),
            ("100%s%n", "100%s%n"),
            ("x" * 188, "x" * 188),
        ]:
            with self.subTest(written):
                self.configure(f"[acme]\ndevice = {written}\n")
                self.assertEqual(self.setting("acme", "device"), value)

    def test_lists_of_backends_take_any_usual_form(self) -> None:
        for written in ["cuda,cpu", "CUDA , cpu,", "cuda cpu", '"cuda", "cpu"', '"cuda, cpu"']:
            with self.subTest(written):
                self.configure(f"[runtime]\nbackend = {written}\n")
                self.assertEqual(self.setting("runtime", "backend"), "cuda, cpu")

    def test_an_empty_value_sets_nothing(self) -> None:
        self.configure("[runtime]\nbackend =\n")
        self.assertEqual(self.setting("runtime", "backend"), "auto")

    def test_mistakes_name_the_line_and_the_fix(self) -> None:
        for content, line, fix in [
            ("[runtime]\n\nbakend = cpu", 3, "did you mean 'backend'?"),
            ("[runtime]\ncache dir = /x", 2, "did you mean 'cache_dir'?"),
            ("[runtime]\r\ncolour = red", 2, "expected backend, plugin_path"),
            ("[runtime]\nthreads = 2", 2, "belongs in a backend's section"),
            ("[cpu]\nbackend = cpu", 2, "belongs under [runtime]"),
            ("[weft]\nbackend = cpu", 2, "belongs under [runtime]"),
            ("; top\n[runtmie]\n\nlog = info", 2, "did you mean [runtime]?"),
            ("[run time]\nlog = info", 1, "did you mean [runtime]?"),
            ("[../x]\nlibrary = x.so", 1, "not a section's name"),
            ("[" + "s" * 60 + "]\na = b", 1, "not a section's name"),
            ("backend = cpu", 1, "put [runtime] above it"),
            ("[runtime\nbackend = cpu", 1, "expected [section]"),
            ("[runtime] backend = cpu", 1, "on a line of its own"),
            ("[runtime]\nbackend cpu\nlog = info", 2, "expected 'key = value'"),
            ("[runtime]\nbackend = cuda,\n    cpu", 3, "expected 'key = value'"),
            ("[runtime]\nbackend = cpu\nbackend = cuda", 3, "already set to 'cpu' on line 2"),
            ('[runtime]\nbackend = "cpu', 2, "quote is not closed"),
            ("[runtime]\nbackend = ../cpu", 2, "'library'"),
            ("[runtime]\nfallback = eror", 2, "did you mean 'error'?"),
            ("[runtime]\nlog = 7", 2, "expected off, warn, info or trace"),
            ("[runtime]\ncache_dir = $HOME/c", 2, "only a leading ~/"),
            ("[runtime]\ncache_dir = ~bob/c", 2, "only a leading ~/"),
            ("[runtime]\ncache_dir = /" + "x" * 300, 2, "too long"),
            ("[acme]\ndevice = " + "x" * 189, 2, "198 bytes without its comment, and the limit is 197"),
        ]:
            with self.subTest(content):
                path = self.configure(content)
                self.assert_fails(self.probe("current")[0], "CONFIG", f"{path}:{line}: ", fix)

    def test_what_is_no_small_text_file_is_refused(self) -> None:
        for path, cause in [
            (self.root / "absent.ini", "cannot find"),
            (self.root / "work", "Is a directory"),
            ("/dev/zero", "larger than the limit"),
            (self.write("binary.ini", b"[runtime]\n\0backend = cpu\n"), "not a text file"),
            (self.write("cut.ini", CLEAN.encode("utf-16")[:-1]), "not a text file"),
        ]:
            with self.subTest(cause):
                self.assert_fails(self.probe("current", WEFT_CONFIG=path)[0], "CONFIG", path, cause)

    def test_the_library_works_once_the_file_is_mended(self) -> None:
        path = self.configure("[runtime]\nbakend = cpu\n")
        first, second, _, third = self.probe("sum", "sum", "rename", self.write("mended.ini", CLEAN), path, "sum")
        self.assert_fails(first, "CONFIG", "bakend")
        self.assertEqual((second, third), (first, "6"))

    def test_the_default_file_shows_the_defaults(self) -> None:
        keys = ["backend", "plugin_path", "fallback", "cache_dir", "cache_limit", "memory_limit", "log", "profile"]
        steps = [word for key in keys for word in ("setting", "runtime", key)]
        defaults = self.probe(*steps)
        text = (SOURCE / "conf/weft.ini").read_text()
        self.assert_mentions(text, *(f"\n;{key} =" for key in keys))
        self.configure(re.sub(r"(?m)^;(\w)", r"\1", text))
        self.assertEqual(self.probe(*steps, "get", "cpu"), [*defaults, "cpu 0"])

    def test_the_examples_are_valid(self) -> None:
        examples = list(SOURCE.glob("conf/examples/*.ini"))
        self.assertTrue(examples)
        for example in examples:
            self.assertEqual(self.get("cpu", WEFT_CONFIG=example), "cpu 0")


main()
