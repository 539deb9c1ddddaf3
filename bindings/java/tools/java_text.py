"""Names and comments as Java spells them."""

import html
import re
import textwrap

KEYWORDS = {"native", "default", "final", "class", "new", "package", "interface", "this", "import", "byte", "call"}


def identifier(name: str) -> str:
    return f"{name}_" if name in KEYWORDS else name


def camel(name: str) -> str:
    first, *rest = name.removeprefix("weft_").split("_")
    return identifier(first + "".join(word.capitalize() for word in rest))


def pascal(name: str) -> str:
    return "DType" if name == "weft_dtype" else "".join(word.capitalize() for word in name.split("_")[1:])


def javadoc(text: str) -> str:
    if not text:
        return ""
    escaped = html.escape(text, quote=False).replace("@", "&#64;").replace("*/", "*&#47;")
    return "/** " + re.sub(r"`([^`]*)`", r"<code>\1</code>", escaped) + " */\n"


def block(heading: str, parts: list[str]) -> str:
    return f"{heading} {{\n" + textwrap.indent("\n".join(parts), "    ") + "\n}\n"
