"""The page of `swath profile --html`, as headless Chromium parses and draws it."""

from html.parser import HTMLParser
from pathlib import Path

import numpy as np
from onnx import helper
from PIL import Image

from command import report_of
from project import run
from tiny_models import noise, serialize, value

HOSTILE = "</title></svg><script>document.write('ran')</script><img src=x>\"'&amp;é"
FIRST_COLOUR = (0x00, 0x72, 0xB2)


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data)


def chromium(folder, option):
    # Its sandbox does not start as root, and the page is our own. No name resolves.
    flags = "--headless", "--no-sandbox", "--disable-background-networking"
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    return run(
        "chromium",
        *flags,
        offline,
        f"--user-data-dir={folder}/browser",
        option,
        (folder / "page.html").as_uri(),
        timeout=120,
    )


def test_the_page_shows_each_stage_and_names_stay_text(empty_folder):
    nodes = [
        helper.make_node("Conv", ["x", "w"], ["sums"], HOSTILE),
        helper.make_node("Conv", ["sums", "w"], ["y"], "plain"),
    ]
    model = serialize(
        nodes, [value("x", [1, 32, 40, 40])], [value("y", None)], w=noise(32, 32, 3, 3)
    )
    stages = report_of(model, "profile net.onnx --html page.html")["stages"]

    page = Document(chromium(empty_folder, "--dump-dom"))
    assert HOSTILE in page.texts
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert all(text.startswith("#") for name, text in page.attributes if name in ("href", "src"))
    assert sum(name == "id" for name, _ in page.attributes) == len(stages)
    assert page.tags.count("circle") == 2

    chromium(empty_folder, f"--screenshot={empty_folder}/page.png")
    with Image.open(Path("page.png")) as screenshot:
        assert np.all(np.asarray(screenshot.convert("RGB")) == FIRST_COLOUR, axis=2).sum() > 100
