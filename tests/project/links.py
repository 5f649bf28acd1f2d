"""Checks that the manual's links and pictures lead to files, and to headings in them.

usage: links.py [FOLDER]    FOLDER holds README.md, and is the source by default.
"""

import os
import re
import sys
from pathlib import Path


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(root):
    for page in [root / "README.md", *sorted(root.glob("docs/**/*.md"))]:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            # A package's COPYING is a link to a file of the system.
            if not os.path.lexists(target) or (anchor and anchor not in anchors(target)):
                yield f"{page.relative_to(root)}: {link} leads nowhere"


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2]
    sys.exit("\n".join(broken_links(folder)) or None)
