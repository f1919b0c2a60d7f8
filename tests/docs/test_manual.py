"""The manual is true to the product. examples/README.md says which blocks are run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from empathkit.cli.commands import app

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = get_command(app).commands
INTERPRETERS = {"sh": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}
LEFT_OUT = "# Needs"


def name(page):
    return str(page.relative_to(ROOT))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def uses_examples(page):
    return any(kind in INTERPRETERS and "examples/" in code for kind, code in blocks(page))


def calls(script):
    """Each `empathkit` command of a script, parsed as the command line parses it."""
    for line in re.findall(r"^empathkit (.+)", script.replace("\\\n", " "), re.MULTILINE):
        command, *arguments = shlex.split(line, comments=True)
        yield COMMANDS[command].make_context(command, arguments).params


def anchors(page):
    parsed = tokens(page)
    titles = (parsed[at + 1].content for at, t in enumerate(parsed) if t.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for token in tokens(page):
        for child in token.children or ():
            if address := child.attrGet("href") or child.attrGet("src"):
                yield urlsplit(address)


@pytest.mark.parametrize("page", list(filter(uses_examples, MANUAL)), ids=name)
def test_a_pages_examples_run_and_write_what_they_say(page, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed = ""
    for kind, code in blocks(page):
        if kind == "text":
            assert [line for line in code.splitlines() if line not in printed] == [], printed
        if kind not in INTERPRETERS:
            continue
        outputs = [call["output"] for call in calls(code) if call.get("output")]
        if code.startswith(LEFT_OUT):
            continue
        done = subprocess.run(
            [*INTERPRETERS[kind], code], cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        printed = done.stdout + done.stderr
        assert done.returncode == 0, code + printed
        assert done.stdout or "print(" not in code, code
        for output in outputs:
            assert (tmp_path / output).stat().st_size, output


def test_every_guide_is_run():
    guides = list((ROOT / "docs" / "guides").glob("*.md"))
    assert guides
    assert [name(page) for page in guides if not uses_examples(page)] == []


def test_every_relative_link_and_anchor_resolves():
    others = (ROOT / folder for folder in ("benchmarks", "examples", "recipes", "src"))
    pages = {*MANUAL, *ROOT.glob("*.md"), *(page for at in others for page in at.rglob("*.md"))}
    broken = []
    for page in sorted(pages):
        for link in links(page):
            if link.scheme:
                continue
            target = page.parent / unquote(link.path) if link.path else page
            if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
                broken.append(f"{name(page)}: {link.geturl()}")
    assert broken == []


def test_every_command_and_option_is_in_the_manual():
    text = "\n".join(page.read_text(encoding="utf-8") for page in MANUAL)
    named = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", text))
    options = {
        option
        for command in (get_command(app), *COMMANDS.values())
        for parameter in command.params
        for option in parameter.opts
        if option.startswith("-")
    }
    assert "--fail-under" in options
    assert options - named == set()
    reference = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| \[`(\w+)`\]", reference, re.MULTILINE)) == set(COMMANDS)
