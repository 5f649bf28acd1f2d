#!/usr/bin/env python3
"""Write a file as a C array and its size, named after the file.

usage: embed.py INPUT OUTPUT
"""

import re
import sys
from pathlib import Path

BYTES_PER_LINE = 64


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    name = "det_" + re.sub(r"\W", "_", source.name)
    data = source.read_bytes()
    # A string compiles far faster than a list, and ends PTX with its NUL.
    lines = (
        '"\\x' + data[start:start + BYTES_PER_LINE].hex(" ").replace(" ", "\\x") + '"'
        for start in range(0, len(data), BYTES_PER_LINE)
    )
    output.write_text(
        f"#include <stddef.h>\nconst size_t {name}_size = {len(data)};\n"
        f"_Alignas (16) const unsigned char {name}[] =\n" + "\n".join(lines) + ";\n")


if __name__ == "__main__":
    main()
