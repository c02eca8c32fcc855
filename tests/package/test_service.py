"""The systemd units, and the package's scripts with Debian's real helpers under a scratch root."""

import configparser
import shutil

import pytest

from program import ROOT, execute

UNITS = "joinery.service joinery-shards.service"
LINK = "etc/systemd/system/multi-user.target.wants/joinery.service"


def unit(name):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(ROOT / f"deploy/{name}.service")
    return parser


def test_the_service_is_not_restarted_for_what_will_not_mend_itself():
    service = unit("joinery")["Service"]
    assert (service["Restart"], service["RestartPreventExitStatus"]) == ("on-failure", "2")


def test_the_unit_for_shards_differs_only_in_what_it_starts():
    one, several = (dict(unit(name)["Service"]) for name in ("joinery", "joinery-shards"))
    assert {key for key in several if one.get(key) != several[key]} == {
        "environment", "execstart", "killmode"}
    assert several["execstart"] == one["execstart"] + " --shards ${SHARDS}"


def test_the_service_waits_for_the_clock_but_starts_without_it():
    needs = unit("joinery")["Unit"]
    for key in ("Wants", "After"):
        assert "joinery-wait-for-clock.service" in needs[key].split()
    assert "Requires" not in needs
    assert unit("joinery-wait-for-clock")["Service"]["ExecStart"].startswith("/usr/bin/timeout ")


class Machine:
    """A root on which systemd seems to run. What would change the real one is only noted."""

    def __init__(self, root):
        self.root = root
        for folder in ("bin", "usr/sbin", "run/systemd/system", "lib/systemd/system"):
            (root / folder).mkdir(parents=True)
        for name in UNITS.split():
            shutil.copy(ROOT / "deploy" / name, root / "lib/systemd/system")
        self.add_program("bin/systemctl", f'echo "$@" >> {root}/calls')
        for name in ("useradd", "install", "chown", "chmod"):
            self.add_program(f"bin/{name}", "")

    def add_program(self, path, text):
        (self.root / path).write_text(f"#!/bin/sh\n{text}\n")
        (self.root / path).chmod(0o755)

    def run(self, script, *arguments):
        """What it has systemctl do to the service."""
        text = (ROOT / "deploy/debian" / script).read_text()
        self.add_program(script, text.replace("/run/systemd", f"{self.root}/run/systemd"))
        (self.root / "calls").write_text("")
        execute("env", f"PATH={self.root}/bin:/usr/bin:/bin", f"DPKG_ROOT={self.root}",
                "DPKG_MAINTSCRIPT_PACKAGE=joinery", self.root / script, *arguments)
        calls = (self.root / "calls").read_text().splitlines()
        return [call for call in calls if "joinery" in call]


@pytest.fixture
def machine(tmp_path):
    if not shutil.which("deb-systemd-invoke"):
        pytest.skip("Debian's helpers are not installed")
    return Machine(tmp_path)


def test_it_is_restarted_by_an_upgrade_and_stopped_by_removal_but_never_started(machine):
    assert machine.run("postinst", "configure", "") == []
    assert not (machine.root / LINK).is_symlink()
    assert machine.run("prerm", "upgrade", "2") == []
    assert machine.run("postinst", "configure", "1") == [f"try-restart {UNITS}"]
    assert machine.run("prerm", "remove") == [f"stop {UNITS}"]


def test_the_machines_policy_may_forbid_both(machine):
    machine.add_program("usr/sbin/policy-rc.d", "exit 101")
    assert machine.run("postinst", "configure", "1") == machine.run("prerm", "remove") == []


def test_it_stays_enabled_until_it_is_purged(machine):
    machine.run("postinst", "configure", "")
    link = machine.root / LINK
    link.parent.mkdir(parents=True)
    link.symlink_to("/lib/systemd/system/joinery.service")
    machine.run("prerm", "remove")
    machine.run("postrm", "remove")
    assert link.is_symlink()
    machine.run("postrm", "purge")
    assert not link.is_symlink()
