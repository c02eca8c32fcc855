"""Pages as Chromium understands them."""

import os
from collections import Counter
from html.parser import HTMLParser

from program import execute

HOSTILE = '</script></svg></pre><img src=x onerror="alert(1)">&amp;'


def dom_of(path, url=None):
    """Of the file, or of the URL if one is given. Chromium keeps its own files beside the path."""
    return execute(
        "chromium", "--headless", "--disable-gpu", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        f"--user-data-dir={path.parent / 'profile'}", "--dump-dom", url or path.as_uri()).stdout


class Page(HTMLParser):
    def __init__(self, path, url=None):
        super().__init__()
        self.tags, self.classes, self.links, self.text = Counter(), Counter(), [], ""
        self.feed(dom_of(path, url))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags[tag] += 1
        self.classes[attributes.get("class")] += 1
        self.links += [attributes[key] for key in ("href", "src") if key in attributes]

    def handle_data(self, data):
        self.text += data

    def assert_inert(self):
        assert not self.tags["script"] and not self.tags["img"]
        assert all(link.startswith("data:") for link in self.links)
