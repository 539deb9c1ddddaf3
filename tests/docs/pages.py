"""Reads the README and the docs. `pages.py FOLDER` writes their blocks of code there, named as `blocks` names them."""

import re
import sys
from collections import Counter
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SUFFIXES = {"": "txt", "python": "py"}


def blocks() -> dict[str, str]:
    """The second C block of blas.md is blas-2.c. The reference is left out: its blocks are copied from the headers."""
    found = {}
    for page in PAGES:
        numbers: Counter[str] = Counter()
        for language, code in FENCED.findall(page.read_text(encoding="utf-8")) if page.stem != "reference" else []:
            numbers[language] += 1
            found[f"{page.stem}-{numbers[language]}.{SUFFIXES.get(language, language)}"] = code
    return found


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    current = blocks()
    for path in folder.iterdir():
        if path.name not in current:
            path.unlink()
    for name, code in current.items():
        (folder / name).write_text(code, encoding="utf-8")
