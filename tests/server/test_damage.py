"""A damaged folder is never served as if it were whole, and what is whole in it can be saved."""

import random
import re
import shutil
import subprocess
from collections import Counter

import pytest

from nodes import Node, Servers, eventually
from program import ENVIRONMENT, JOINERY, joinery, refusal

BLOCK = 32768
TABLE_MAGIC = bytes.fromhex("f7cff485b741e288")


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes()
            for path in sorted(folder.rglob("*")) if path.is_file()}


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1:]


def flip(path, at):
    path.write_bytes(flipped(path.read_bytes(), at))


def holder_of(folder, text):
    """The file that holds the text, and where."""
    path = next(path for path in (folder / "store").iterdir() if text in path.read_bytes())
    return path, path.read_bytes().index(text)


def write_keys(node, prefix, count):
    for number in range(count):
        value = f"<{prefix}{number}>".encode() + random.Random(number).randbytes(5000)
        assert node("SET", f"{prefix}{number}", value) == "OK"


class Sample:
    """A folder with keys in a checkpoint, in a table of the journal, and in its log."""

    def __init__(self, servers):
        node = servers.node()
        write_keys(node, "checkpoint", 30)
        node.checkpoint()
        eventually(lambda: node.disk_bytes() < 250_000)  # The journal before it has gone.
        write_keys(node, "older", 20)
        node.stop()
        assert node.start()("DEL", "checkpoint0") == 1
        write_keys(node, "log", 10)
        self.keys = set(node("KEYS", "*"))
        self.digest = node("CRDT.DIGEST")
        node.kill()
        self.folder = node.folder

    def was_compacting(self):
        """Then the kill has left a table half written, some keys in two tables, or the log's
        keys in a table too."""
        tables = [path.read_bytes() for path in self.folder.glob("store/*.sst")]
        return (not all(table.endswith(TABLE_MAGIC) for table in tables)
                or any(b"<log0>" in table for table in tables)
                or any(sum(key in table for table in tables) > 1
                       for key in (b"<checkpoint7>", b"<older2>")))

    def checkpoint_order(self):
        """The checkpoint's keys as they lie in its file, which differs from run to run."""
        table = holder_of(self.folder, b"<checkpoint7>")[0].read_bytes()
        return [key.decode() for key in re.findall(rb"<(checkpoint\d+)>", table)]

    def copy(self, servers):
        node = servers.add(Node)
        shutil.copytree(self.folder, node.folder)
        return node


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    servers = Servers(tmp_path_factory.mktemp("sample"))
    try:
        yield next(made for made in (Sample(servers) for _ in range(10))
                   if not made.was_compacting())
    finally:
        servers.stop()


def flips(name, content):
    places = {*range(100, len(content), BLOCK), len(content) // 2}
    if name.suffix == ".sst":  # Its index, properties, list of such blocks, and footer.
        places |= {content.index(b"rocksdb.block.based.table.index.type") - 20,
                   *(len(content) - back for back in (400, 70, 50, 3))}
    if name.name.startswith("OPTIONS"):
        places = {100}
    return [flipped(content, at) for at in sorted(places) if at < len(content)]


def cuts(_name, content):
    return [content[:len(content) // 2], content[:-1], b""] if content else []


def removal(_name, _content):
    return [None]


def check_verdicts_agree(sample, node, name, tmp_path):
    """Returns whether the node started."""
    before = files_of(node.folder)
    inspected = subprocess.run([JOINERY, "inspect", node.folder], capture_output=True, text=True,
                               errors="replace", env=ENVIRONMENT, timeout=120)
    if inspected.returncode == 0:
        assert sample.digest in inspected.stdout
        assert node.start()("CRDT.DIGEST") == sample.digest
        joinery("backup", "--port", node.port, tmp_path / "backup")
        node.kill()
        assert sample.digest in joinery("inspect", tmp_path / "backup").stdout
        return True
    assert inspected.returncode == 1, inspected.stderr
    # A log that is gone leaves no record of its number.
    is_lost_log = name.suffix == ".log" and name not in before
    for message in (inspected.stdout, refusal(*node.arguments())):
        blamed = message.replace(str(node.folder), "").split(" (")[0]
        assert ("*.log" if is_lost_log else name.name) in blamed, message
    assert files_of(node.folder) == before
    return False


@pytest.mark.parametrize("damage", [flips, cuts, removal])
def test_a_node_has_every_write_or_does_not_start_and_names_the_file(
        servers, sample, tmp_path, damage):
    files = files_of(sample.folder)
    assert Counter(name.suffix for name in files)[".sst"] >= 2
    started = set()
    for name, content in files.items():
        for damaged in damage(name, content):
            node = sample.copy(servers)
            path = node.folder / name
            path.unlink() if damaged is None else path.write_bytes(damaged)
            print(name, len(content), None if damaged is None else len(damaged))
            started.add(check_verdicts_agree(sample, node, name, tmp_path))
    assert started == {True, False}


def test_damage_to_the_first_block_of_the_newest_table_does_not_end_the_journal(servers, sample):
    node = sample.copy(servers).start()
    node.stop()
    (node.folder / "store/durable").unlink()
    table, _ = holder_of(node.folder, b"<log0>")
    flip(table, 100)
    assert f"store/{table.name} is damaged" in refusal(*node.arguments())


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: flip(path, 3)],
                         ids=["removed", "flipped"])
def test_without_the_mark_the_end_of_the_journal_is_in_doubt(servers, sample, tmp_path, harm):
    node = sample.copy(servers)
    assert "store/durable" not in joinery("inspect", node.folder).stdout
    harm(node.folder / "store/durable")
    assert "store/durable is missing or damaged" in joinery("inspect", node.folder).stdout
    assert "store/durable" in salvaged(servers, node, tmp_path, status=1)[0]
    assert node.start()("CRDT.DIGEST") == sample.digest
    node.stop()
    assert node.start().log().count("store/durable is missing or damaged") == 1


def with_last_record_torn(node, tear, is_acknowledged=False):
    """Returns the log, whose last record is of 100 kB."""
    node("SET", "k", "acknowledged")
    mark = node.folder / "store/durable"
    log = max((node.folder / "store").glob("*.log"))
    marked, start = mark.read_bytes(), len(log.read_bytes().rstrip(b"\0"))
    node("SET", "k", "x" * 100_000)
    node.kill()
    if not is_acknowledged:
        mark.write_bytes(marked)
    content = bytearray(log.read_bytes())
    first, end = tear(start, len(content))
    content[first:end] = bytes(end - first)
    log.write_bytes(content)
    return log


def later_pages(_start, end):
    return 8192, end


@pytest.mark.parametrize("tear", [
    later_pages, lambda start, end: (start, 4096), lambda start, end: (40960, 45056),
    lambda start, end: (start, end),
], ids=["later pages", "first page", "a middle page", "all"])
def test_a_last_record_that_a_power_cut_tore_is_passed_over(node, tear):
    with_last_record_torn(node, tear)
    joinery("inspect", node.folder)
    assert node.start().client.pipeline([("GET", "k"), ("SET", "k", "later")])[0] == "acknowledged"
    node.kill()
    assert node.start()("GET", "k") == "later"


@pytest.mark.parametrize("tear, finding", [
    (later_pages, "is cut short, or damaged"), (lambda start, end: (40960, 45056), "is damaged"),
], ids=["later pages", "a middle page"])
def test_the_same_tear_in_an_acknowledged_record_is_damage(node, tear, finding):
    log = with_last_record_torn(node, tear, is_acknowledged=True)
    assert f"store/{log.name} {finding}" in refusal(*node.arguments())


@pytest.mark.parametrize("rest", [b"x" * 5000, bytes(5000)], ids=["text", "zeros"])
def test_without_the_mark_a_flipped_bit_in_the_last_record_is_no_tear(node, rest):
    node("SET", "k", b"<value>" + rest)
    node.kill()
    (node.folder / "store/durable").unlink()
    log, at = holder_of(node.folder, b"<value>")
    flip(log, at)
    assert f"store/{log.name} is damaged" in refusal(*node.arguments())


def test_without_the_mark_a_torn_last_record_is_still_passed_over(node):
    with_last_record_torn(node, later_pages)
    (node.folder / "store/durable").unlink()
    assert node.start()("GET", "k") == "acknowledged"


def test_damage_before_a_whole_record_is_no_tear_even_if_the_mark_is_behind(node):
    node("SET", "first", 1)
    mark = (node.folder / "store/durable").read_bytes()
    write_keys(node, "log", 3)
    node.kill()
    (node.folder / "store/durable").write_bytes(mark)
    log, at = holder_of(node.folder, b"<log1>")
    flip(log, at)
    assert f"store/{log.name} is damaged" in refusal(*node.arguments())


def test_a_record_that_a_power_cut_tore_in_the_manifest_is_passed_over(servers, sample):
    node = sample.copy(servers)
    manifest = next((node.folder / "store").glob("MANIFEST-*"))
    content = manifest.read_bytes()
    manifest.write_bytes(content + b"\1\2\3\4\xe8\3\1" + b"edit" * 25 + bytes(900 + 512))
    assert node.start()("CRDT.DIGEST") == sample.digest


def salvaged(servers, node, tmp_path, status):
    """Returns what `salvage` says, and a node with what it saved."""
    before = files_of(node.folder)
    said = joinery("salvage", node.folder, tmp_path / "saved", status=status).stdout
    assert files_of(node.folder) == before
    restored = servers.add(Node)
    joinery("restore", tmp_path / "saved", "--dir", restored.folder)
    return said, restored.start()


def test_salvage_needs_only_the_records_to_be_whole(servers, sample, tmp_path):
    node = sample.copy(servers)
    for path in [node.folder / "identity", *(node.folder / "store").iterdir()]:
        if path.suffix == ".sst":
            path.write_bytes(path.read_bytes()[:-600])
        elif path.suffix != ".log" and path.name != "durable":
            path.write_bytes(b"?")
    said, restored = salvaged(servers, node, tmp_path, status=0)
    assert f"Saved {len(sample.keys)} keys" in said and "Nothing is lost" in said
    assert restored("CRDT.DIGEST") == sample.digest


@pytest.mark.parametrize("key, most_lost, loss", [
    (0, 14, r"- 1 of the checkpoint's 3 chunks"),
    (-1, 14, r"- the end of the checkpoint"),
    ("older2", 7, r"- \d journal entries from position \d+, after 20.*, before 20"),
    ("log3", 1, r"- 1 journal entry from position \d+, after 20.*, before 20"),
    ("log9", 1, r"- 1 journal entry from position \d+, after 20[^,]*\n"),
])
def test_salvage_saves_both_sides_of_the_damage_and_says_what_is_lost(
        servers, sample, tmp_path, key, most_lost, loss):
    if isinstance(key, int):
        key = sample.checkpoint_order()[key]
    node = sample.copy(servers)
    path, at = holder_of(node.folder, f"<{key}>".encode())
    flip(path, at)
    said, restored = salvaged(servers, node, tmp_path, status=1)
    assert f"store/{path.name} is damaged" in said and re.search(loss, said), said
    saved = set(restored("KEYS", "*"))
    assert saved < sample.keys and key not in saved and len(sample.keys - saved) <= most_lost


def test_salvage_says_that_a_checkpoint_is_gone(servers, sample, tmp_path):
    node = sample.copy(servers)
    holder_of(node.folder, b"<checkpoint7>")[0].unlink()
    said, restored = salvaged(servers, node, tmp_path, status=1)
    assert "from position 0, or the checkpoint that replaced them" in said
    assert set(restored("KEYS", "*")) == {key for key in sample.keys if "checkpoint" not in key}


def test_salvage_replaces_no_file_and_leaves_a_running_node_alone(node, tmp_path):
    assert "in use" in refusal("salvage", node.folder, tmp_path / "saved")
    node.stop()
    assert "not a Joinery data folder" in refusal("salvage", tmp_path / "none", tmp_path / "saved")
    (tmp_path / "saved").write_text("a good backup")
    assert "exists already" in refusal("salvage", node.folder, tmp_path / "saved")
    assert (tmp_path / "saved").read_text() == "a good backup"


def test_a_restored_folder_knows_how_long_its_journal_is(servers, node, tmp_path):
    node("SET", "k", "v")
    joinery("backup", "--port", node.port, tmp_path / "backup")
    restored = servers.add(Node)
    joinery("restore", tmp_path / "backup", "--dir", restored.folder)
    manifest = next((restored.folder / "store").glob("MANIFEST-*"))
    for log in (restored.folder / "store").glob("*.log"):
        log.write_bytes(b"")
    content = manifest.read_bytes()
    manifest.write_bytes(content[:content.index(b"checkpoints") + 40])
    assert manifest.name in joinery("inspect", restored.folder, status=1).stdout
