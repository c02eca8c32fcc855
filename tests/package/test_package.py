"""Joinery as other projects, and other languages, take it."""

import re
import shutil
import subprocess
import zlib

import pytest

from program import JOINERY, ROOT, execute


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    execute("cmake", "--install", JOINERY.parent, "--prefix", folder)
    return folder


WITHOUT_THE_CHECKERS_LIBRARIES = ["-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON",
                                  "-DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON"]


def configure(source, folder, *options):
    """Returns the targets."""
    execute("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options)
    return execute("ninja", "-C", folder, "-t", "targets", "all").stdout


def build(source, folder, *options, target="all"):
    configure(source, folder, *options)
    execute("cmake", "--build", folder, "--target", target)
    return folder


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    return build("examples/cpp", tmp_path_factory.mktemp("examples"),
                 f"-DCMAKE_PREFIX_PATH={prefix}")


def test_the_installed_program_works_from_any_folder(prefix, tmp_path):
    assert "PASS" in execute(prefix / "bin/joinery", "verify", cwd=tmp_path).stdout


def test_the_example_of_an_in_process_check_passes(examples):
    assert "PASSED  ] 2 tests" in execute(examples / "high_score_test").stdout


def test_two_carts_edited_offline_agree_after_a_sync(examples, tmp_path):
    def shell(line):
        return execute("bash", "-eo", "pipefail", "-c", f"PATH={examples}:$PATH; {line}",
                       cwd=tmp_path).stdout

    sync = ("cart laptop summary | cart phone missing | cart laptop merge;"
            "cart phone summary | cart laptop missing | cart phone merge")
    shell("cart phone set apples 3; cart phone set milk 1; cart phone set tea 1;" + sync)
    shell("cart phone remove milk; cart phone remove tea; cart phone set apples 4;"
          "cart laptop set milk 2; cart laptop set apples 5;" + sync)
    assert shell("cart phone list") == shell("cart laptop list") == "apples: 5 or 4\nmilk: 2\n"
    assert int(shell("cart laptop summary | cart phone missing | wc -c")) < 20


def test_notes_edited_offline_sync_over_a_socket_and_outlive_a_torn_log(examples, tmp_path):
    def notes(*words):
        return execute(examples / "notes", *words, cwd=tmp_path).stdout

    def sync(status=0):
        with subprocess.Popen([examples / "notes", "phone", "listen", "socket"], cwd=tmp_path,
                              text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as phone:
            assert "listening" in phone.stderr.readline()
            laptop = execute(examples / "notes", "laptop", "connect", "socket", cwd=tmp_path,
                             status=status)
            return "".join(phone.communicate(timeout=60)), laptop.stdout + laptop.stderr

    notes("phone", "write", "shop", "0", "For Sunday")
    notes("phone", "add", "shop", "milk")
    notes("phone", "add", "shop", "tea")
    assert sync() == ("", "new note shop: For Sunday\n  [ ] milk\n  [ ] tea\n")

    notes("phone", "check", "shop", "0")
    notes("laptop", "write", "shop", "4", "next ")
    notes("laptop", "move", "shop", "0", "1")
    log = tmp_path / "phone/log"
    backup = log.read_bytes()
    log.write_bytes(backup + backup[:20])
    notes("phone", "erase", "shop", "0", "4")
    assert sync() == ('shop: at 0, erased 0 and wrote "next "\nshop: moved to 1: [x] milk\n',
                      'shop: at 0, erased 4 and wrote ""\nshop: [x] milk\n')
    assert notes("phone", "show") == "shop: next Sunday\n  [ ] tea\n  [x] milk\n"
    assert notes("laptop", "show") == notes("phone", "show")

    notes("phone", "write", "shop", "0", "lost")
    sync()
    log.write_bytes(backup)
    notes("phone", "write", "shop", "0", "again")
    assert all('"phone" was reused' in said for said in sync(status=1))


MISTAKES = {
    "Map<int, GSet<int>> m; m[1];": "This type cannot nest",
    "Map<int, int> m; m[1];": "Put a plain value in an LwwRegister",
    "OrMap<int, Todo> m;": "use joinery::Map",
    "Record<Plain> r;": "JOINERY_RECORD(Name",
    'List<Plain> l; l.push_back("a", {});': "Specialise joinery::Codec",
    'List<Text> l; l.push_back("a", Text());': "starts empty",
    'const Map<int, Todo> m; m[1].title.insert("a", 0, "x");': "only reads",
    "encode(Todo());": "declare a joinery::Record",
    'PnCounter c; Session s(c, "a");': "needs a document or a dotted type",
}


def test_each_likely_mistake_gives_one_error_that_explains_it(prefix):
    source = [f"#include <joinery/{name}.hpp>" for name in "list map record session text".split()]
    source += ["using namespace joinery;", "struct Plain { Text title; };",
               "struct Todo { Text title; JOINERY_RECORD(Todo, title); };",
               *(f"void f{number}() {{ {line} }}" for number, line in enumerate(MISTAKES))]
    said = execute("c++", "-std=c++20", "-fsyntax-only", f"-I{prefix}/include", "-xc++", "-",
                   stdin="\n".join(source), status=1).stderr
    errors = re.findall("error: (.*)", said)
    assert len(errors) == len(MISTAKES), said
    for hint in MISTAKES.values():
        assert any("static assertion" in error and hint in error for error in errors), said


def test_fetching_the_library_from_git_needs_neither_fmt_nor_json(tmp_path):
    origin = tmp_path / "origin"
    shutil.copytree(ROOT, origin, symlinks=True,
                    ignore=shutil.ignore_patterns(".*", "build*", "node_modules"))
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "A snapshot"]):
        execute("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *command,
                cwd=origin)
    folder = build("examples/cpp", tmp_path / "build", f"-DJOINERY_GIT_URL={origin.as_uri()}",
                   *WITHOUT_THE_CHECKERS_LIBRARIES, target="cart")
    execute(folder / "cart", "phone", "set", "apples", "3", cwd=tmp_path)
    headers = execute("ninja", "-C", folder, "-t", "deps").stdout
    assert "protozero/" in headers and not re.search("/(fmt|nlohmann)/", headers)


def test_a_subdirectory_offers_the_checker_if_it_can_and_never_the_tests_or_the_program(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("\n".join([
        "cmake_minimum_required(VERSION 3.25)", "project(Parent CXX)",
        f'add_subdirectory("{ROOT}" joinery)', f'add_subdirectory("{ROOT}/examples/cpp" app)']))
    targets = configure(tmp_path, tmp_path / "build")
    assert "joinery_check" in targets and "high_score_test" in targets
    assert not re.search(r"joinery_(cli|cases|report)|_tests|^joinery:", targets, re.MULTILINE)
    targets = configure(tmp_path, tmp_path / "build", *WITHOUT_THE_CHECKERS_LIBRARIES)
    assert "cart" in targets and "joinery_check" not in targets


def test_the_installed_library_needs_neither_fmt_nor_json(prefix, tmp_path):
    configure("examples/cpp", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}",
              *WITHOUT_THE_CHECKERS_LIBRARIES)
    commands = execute("ninja", "-C", tmp_path, "-t", "commands", "cart").stdout
    assert "libjoinery_crdt.a" in commands and not re.search("libfmt|-lfmt|nlohmann", commands)


def test_every_cpp_example_in_the_docs_compiles_and_runs(prefix, tmp_path):
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    blocks = [block for page in pages
              for block in re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL)]
    assert len(blocks) >= 5
    project = ["cmake_minimum_required(VERSION 3.25)", "project(Docs CXX)",
               "find_package(Joinery REQUIRED)", "find_package(GTest REQUIRED)"]
    for number, block in enumerate(blocks):
        (tmp_path / f"{number}.cpp").write_text(block)
        libraries = "joinery::crdt" if "main(" in block else "joinery::check GTest::gtest_main"
        project += [f"add_executable(example{number} {number}.cpp)",
                    f"target_link_libraries(example{number} {libraries})"]
    (tmp_path / "CMakeLists.txt").write_text("\n".join(project))
    folder = build(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    for number in range(len(blocks)):
        execute(folder / f"example{number}")


def protoc(action, data):
    return subprocess.run(["protoc", f"--{action}=joinery.Envelope", "proto/joinery.proto"],
                          input=data, capture_output=True, check=True, cwd=ROOT).stdout


@pytest.mark.parametrize("path", sorted((ROOT / "tests/crdt/golden").glob("*.bin")),
                         ids=lambda path: path.stem)
def test_protoc_reads_every_field_and_writes_the_same_bytes(path):
    text = protoc("decode", path.read_bytes())
    assert not re.search(rb"^\s*\d+[: ]", text, re.MULTILINE), "a field is not in the .proto"
    assert f"checksum: {zlib.crc32(path.read_bytes()[:-5])}".encode() in text
    assert protoc("encode", text) == path.read_bytes()
