"""The Debian package, unpacked away from the checkout."""

import re
import shlex

import pytest

from nodes import Process
from program import JOINERY, execute


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    execute("cpack", "--config", JOINERY.parent / "CPackConfig.cmake", "-B", folder, cwd=folder)
    (package,) = folder.glob("joinery_*.deb")
    execute("dpkg-deb", "--raw-extract", package, folder / "root")
    return folder / "root"


class Service(Process):
    """The unit's command with the package's settings, on a port and a folder of the test's."""

    def __init__(self, folder, root):
        super().__init__(folder)
        self.root = root

    def command(self):
        unit = (self.root / "lib/systemd/system/joinery.service").read_text()
        words = shlex.split(re.search(r"^ExecStart=(.*)", unit, re.MULTILINE)[1])
        return [*(self.root / word[1:] if word[0] == "/" else word for word in words),
                "--port", self.port, "--dir", self.folder]


def test_the_service_keeps_what_it_is_given(servers, root, tmp_path):
    service = servers.add(Service, root).start(cwd=tmp_path)
    assert service("EVAL", "return redis.call('INCRBY', 'n', cjson.decode('5'))", 0) == 5
    service.stop()
    assert service.start(cwd=tmp_path)("GET", "n") == "5"


def test_it_names_the_libraries_that_it_needs_and_keeps_its_settings(root):
    control = (root / "DEBIAN/control").read_text()
    assert all(name in control for name in ("librocksdb", "libssl", "liblua5.1", "lua-cjson"))
    assert (root / (root / "DEBIAN/conffiles").read_text().strip()[1:]).exists()


def test_each_setting_in_the_example_is_a_flag(root):
    keys = re.findall(r"^(?:# )?([a-z-]+) = ", (root / "etc/joinery/joinery.toml").read_text(),
                      re.MULTILINE)
    flags = execute(root / "usr/bin/joinery", "serve", "--help").stdout.split()
    assert len(keys) > 10 and [key for key in keys if f"--{key}" not in flags] == []


def test_every_link_in_the_installed_manual_leads_somewhere(root):
    manual = root / "usr/share/doc/joinery"
    links = [page.parent / link for page in manual.rglob("*.md")
             for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert len(links) > 50 and [link for link in links if not link.exists()] == []


def test_the_man_page_has_every_command(root):
    page = execute("groff", "-man", "-ww", "-Tascii", "-P-cbou",
                   root / "usr/share/man/man1/joinery.1")
    usage = execute(root / "usr/bin/joinery", "--help").stdout
    commands = re.findall(r"^  ([a-z]+) ", usage, re.MULTILINE)
    assert page.stderr == "" and len(commands) > 9
    assert [name for name in commands if f"\n       {name}" not in page.stdout] == []
