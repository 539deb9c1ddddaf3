"""Writes the generated half of the Java binding. Maven runs it, with bindings/python/tools on the path."""

import argparse
import shutil
from pathlib import Path

from fluent import fluent_texts
from headers import read_api
from low_level import low_level_text
from op_table import read_ops

ROOT = Path(__file__).resolve().parents[3]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang")
    parser.add_argument("sources", type=Path, help="the folder to write the package `weft` into")
    options = parser.parse_args()
    api = read_api(options.clang, [ROOT / "runtime/include", ROOT / "kernels/include"])
    texts = fluent_texts(api, read_ops(ROOT / "kernels/include/weft/op_table.h")) | {"ffi/C": low_level_text(api)}
    package = options.sources / "weft"
    shutil.rmtree(package, ignore_errors=True)
    (package / "ffi").mkdir(parents=True)
    for name, text in texts.items():
        (package / f"{name}.java").write_text(f"// Generated from Weft's headers.\n{text}")


if __name__ == "__main__":
    main()
