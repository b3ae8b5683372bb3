import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from orangecanvas.help import HelpManager

from tools import make_help
from tools.workflow import registry, wait_until

OURS = [widget for widget in registry().widgets() if widget.category == "Rough Sets"]


def test_the_pages_are_those_of_the_docs():
    written = {file.name: file.read_text("utf-8") for file in make_help.FOLDER.glob("*.html")}
    assert written == make_help.pages(), "run make docs"


def test_no_link_of_the_help_is_broken():
    for name, html in make_help.pages().items():
        for element in ElementTree.fromstring(html).iter():
            target = element.get("href") or element.get("src")
            if target:
                file, _, place = target.partition("#")
                path = make_help.FOLDER / (file or name)
                assert path.is_file(), (name, target)
                assert not place or f'id="{place}"' in path.read_text("utf-8"), (name, target)


def test_no_link_of_the_docs_is_broken():
    for page in [make_help.ROOT / "README.md", *(make_help.ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


@pytest.mark.parametrize("widget", OURS, ids=lambda widget: widget.name)
def test_f1_finds_a_page_that_names_every_channel(widget):
    manager = HelpManager()
    manager.set_registry(registry())
    provider = manager.get_provider(widget.project_name)
    wait_until(lambda: provider.items, 10)
    page = Path(provider.search(widget).toLocalFile()).read_text("utf-8")
    assert f">{widget.name}</h1>" in page and "<img" in page
    inputs, outputs = (page.split(f'id="{s}"')[1].split("<h2")[0] for s in ("inputs", "outputs"))
    for section, channels in ((inputs, widget.inputs), (outputs, widget.outputs)):
        assert set(re.findall("<strong>(.*?)</strong>", section)) == {c.name for c in channels}
