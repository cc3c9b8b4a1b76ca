"""Reads the manual's pages, and runs their examples in this process."""

import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from markdown_it import MarkdownIt

from anchorkit.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUN, SHOWN = ("python", "sh"), ("text", "json", "toml")
NOT_RUN = re.compile(r"<!-- not run: \w.* -->")
COMMAND = re.compile(r"(?:(?P<feed>.+)\| *)?anchorkit (?P<words>.+)")


def parse(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def examples(page):
    """The blocks to run: all code but what follows a `<!-- not run: REASON -->` line."""
    tokens = parse(page)
    for before, block in zip([tokens[0], *tokens], tokens, strict=False):
        if block.type in ("fence", "code_block"):
            assert block.info in RUN + SHOWN, f"{page}:{block.map[0] + 1}: name the language"
            if block.info in RUN and not NOT_RUN.fullmatch(before.content.strip()):
                yield block


def links(page):
    for token in parse(page):
        for child in token.children or []:
            if target := child.attrGet("href") or child.attrGet("src"):
                yield target


def headings(page):
    """As GitHub names them in a link."""
    tokens = parse(page)
    titles = (tokens[n + 1].content for n, t in enumerate(tokens) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def run(page, names):
    """In order, in the current folder. The Python blocks share `names`."""
    for block in examples(page):
        if block.info == "python":
            padding = "\n" * (block.map[0] + 1)  # So that a traceback shows the page's own line.
            exec(compile(padding + block.content, page, "exec"), names)
        else:
            for line in block.content.replace("\\\n", " ").splitlines():
                run_line(line)


def run_line(line):
    """`[... |] anchorkit ... [< FILE] [> FILE]` runs here, which saves loading torch each time."""
    print("$", line)
    if not (command := COMMAND.fullmatch(line)):
        shell(line)
        return
    words = shlex.split(command["words"], comments=True)
    with ExitStack() as stack:
        stdin = stack.enter_context(tempfile.TemporaryFile("w+"))
        shell(command["feed"] or "", stdout=stdin)
        stdin.seek(0)
        stack.enter_context(patch.object(sys, "stdin", stdin))
        for sign, name, mode in (("<", "stdin", "r"), (">", "stdout", "w")):
            if sign in words:
                at = words.index(sign)
                file = stack.enter_context(open(words[at + 1], mode, encoding="utf-8"))
                stack.enter_context(patch.object(sys, name, file))
                del words[at : at + 2]
        assert not app(words, prog_name="anchorkit", standalone_mode=False)


def shell(line, stdout=None):
    # Anything else might install, download or run for minutes.
    program = shlex.split(line, comments=True)[:1]
    assert program in ([], ["echo"], ["printf"]), f"mark the block with `{line}` as not run"
    subprocess.run(["sh", "-ec", line], stdout=stdout, check=True)
