"""Holds the headers, settings and command options to promised.txt, which has one fact a line and only grows.

With --add it writes the new facts there, unless an old one is broken.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bindings/java/tools"))
from headers import Api, Declaration, read_api  # noqa: E402

PROMISED = Path(__file__).with_name("promised.txt")
HEADER_FOLDERS = [ROOT / folder / "include/weft" for folder in ("runtime", "kernels", "bindings/mpi")]
LITERAL = re.compile(r'#define (\w+) (".*"|WEFT_LITERAL\(.*\))')
MOVING = re.compile(r"WEFT_(DTYPE_END|OP_END|VERSION_MAJOR|VERSION_MINOR|VERSION_PATCH|ABI_MINOR)")

# Edits to the headers, and whether each breaks a program that was built before it.
PLANTED = [
    ("const char *const *settings;", "void *inserted; const char *const *settings;", "weft_plugin.settings", True),
    ("WEFT_CODE_STORE = 13", "WEFT_CODE_STORE = 99", "WEFT_CODE_STORE", True),
    ("WEFT_FLAT INT32_MIN", "WEFT_FLAT INT32_MAX", "WEFT_FLAT", True),
    ("weft_inspect(void)", "weft_inspect(int flags)", "weft_inspect:", True),
    ("weft_mpi_agree(", "weft_mpi_concur(", "weft_mpi_agree", True),
    ("uint64_t weft_scope;", "uint32_t weft_scope;", "type weft_scope", True),
    ("} weft_native;", "void *more; } weft_native;", "weft_native:", True),
    ("/* sizeof(weft_loan) */", "int in_padding;", "weft_loan.in_padding", True),
    ("weft_dims, -1, NULL", "weft_dims, -2, NULL", "WEFT_ALL_AXES", True),
    ("weft_version(void);", "weft_version(void); WEFT_API int weft_more(void);", "weft_more", False),
    ("} weft_stats;", "uint64_t more; } weft_stats;", "weft_stats", False),
    ("WEFT_PAD_WRAP = 4", "WEFT_PAD_WRAP = 4, WEFT_PAD_MORE = 5", "WEFT_PAD_", False),
]


def signature(function: Declaration) -> str:
    return f"{function.result} ({', '.join(member.type for member in function.members)})"


def may_grow(struct: Declaration) -> bool:
    return struct.members[0].name in ("size", "header") or struct.name.endswith("_report")


def declared(api: Api) -> Iterator[str]:
    yield from (f"function {each.name}: {signature(each)}" for each in api.functions)
    slots = {f"{name}_{member.name}" for name, struct in api.structs.items() for member in struct.members}
    yield from (f"callback {each.name}: {signature(each)}" for each in api.callbacks if each.name not in slots)
    for name, c_type in api.typedefs.items():
        if name.startswith("weft_") and not c_type.endswith(name):
            yield f"type {name}: {c_type}"
    for name, struct in api.structs.items():
        yield f"{'growing' if may_grow(struct) else 'fixed'} {name}: {api.values[f'sizeof({name})']} bytes"
        for member in struct.members:
            yield f"field {name}.{member.name}: {member.type} at {api.values[f'offsetof({name}, {member.name})']}"
    for name, value in api.values.items():
        if name.startswith("WEFT_") and not MOVING.fullmatch(name):
            yield f"constant {name}: {value}"


def header_facts(edits: dict[str, str]) -> set[str]:
    texts = {path.name: path.read_text() for folder in HEADER_FOLDERS for path in folder.glob("*.h")}
    facts = set()
    with tempfile.TemporaryDirectory() as copy:
        Path(copy, "mpi.h").write_text("typedef int MPI_Comm;\n")
        Path(copy, "weft").mkdir()
        for name, text in texts.items():
            for old, new in edits.items():
                text = text.replace(old, new)
            Path(copy, "weft", name).write_text(text)
            facts |= {f"constant {macro}: {value}" for macro, value in LITERAL.findall(text)}
        return facts | set(declared(read_api("clang", [Path(copy)], sorted(texts))))


def setting_facts() -> Iterator[str]:
    for part in (ROOT / "conf/weft.ini").read_text().split("\n[")[1:]:
        for key, default in re.findall(r"^;(\w+) = ?(.*)", part, re.MULTILINE):
            yield f"setting {part.split(']')[0]}.{key}: {default}".strip()


def option_facts(weft: str) -> Iterator[str]:
    def listed(pattern: str, *words: str) -> list[str]:
        return re.findall(pattern, subprocess.check_output([weft, *words, "--help"], text=True), re.MULTILINE)

    for command in listed(r"^  (\w+)"):
        for spellings in listed(r"^ +((?:-\w, )?--[\w-]+)", command):
            yield from (f"option weft {command} {spelling}" for spelling in spellings.split(", "))


def sizes(facts: set[str]) -> dict[str, int]:
    """The latest size of each struct."""
    found = [re.fullmatch(r"(?:growing|fixed) (\w+): (\d+) bytes", fact) for fact in facts]
    return dict(sorted((match[1], int(match[2])) for match in found if match))


def broken(promised: set[str], now: set[str]) -> list[str]:
    before, after = sizes(promised), sizes(now)
    faults = []
    for fact in promised - now:
        name = fact.split()[1].rstrip(":")
        growth = after.get(name, 0) - before.get(name, 0)
        if not (fact.startswith("growing") and growth >= 0 and growth % 8 == 0):
            faults.append(f"no longer true: {fact}")
    for fact in now - promised:
        field = re.fullmatch(r"field (\w+)\..* at (\d+)", fact)
        if field and int(field[2]) < before.get(field[1], 0):
            faults.append(f"not at the end: {fact}")
    return sorted(faults)


def check_planted(now: set[str]) -> None:
    edited = header_facts({old: new for old, new, _, _ in PLANTED})
    faults = "\n".join(broken(now, edited))
    for _, new, word, breaks in PLANTED:
        if (word in faults) != breaks or not any(word in fact for fact in now ^ edited):
            sys.exit(f"The edit '{new}' was misjudged. These were found:\n{faults}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", help="the path of the weft command")
    parser.add_argument("--add", action="store_true")
    given = parser.parse_args()
    if not shutil.which("clang") or sys.maxsize < 2**32:
        print("skipped: this needs clang and a 64-bit system")
        sys.exit(77)
    promised, headers = set(PROMISED.read_text().splitlines()), header_facts({})
    now = {*headers, *setting_facts(), *option_facts(given.weft)}
    if faults := broken(promised, now):
        sys.exit("\n".join([*faults, "That breaks programs which rely on an earlier release."]))
    if given.add:
        PROMISED.write_text("".join(f"{fact}\n" for fact in sorted(promised | now)))
    elif now - promised:
        sys.exit("\n".join([*sorted(now - promised), "These are new. To promise them, run scripts/refresh-abi."]))
    else:
        check_planted(headers)


if __name__ == "__main__":
    main()
