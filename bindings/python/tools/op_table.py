"""Reads the rows of <weft/op_table.h>."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

CLASSES = ("bool", "integer", "real", "complex")


class Op(NamedTuple):
    name: str
    standard_name: str
    operands: list[str]
    rule: str
    classes: list[str]
    summary: str


def read_ops(header: Path) -> list[Op]:
    rows = re.findall(r"^X\((.*)\)[ \\]*$", header.read_text(), re.MULTILINE)
    return [
        Op(
            name,
            standard_name,
            list("abc"[: int(arity)]),
            rule,
            [kind for kind, flag in zip(CLASSES, flags, strict=True) if flag == "1"],
            summary,
        )
        for _, _, name, standard_name, arity, rule, *flags, _, summary in csv.reader(rows, skipinitialspace=True)
    ]
