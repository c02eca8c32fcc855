"""Users and their rules, which have to allow and refuse what they do in Redis."""

import random
import signal

import pytest

from nodes import Node, eventually
from program import joinery, refusal
from resp import Error, pairs


@pytest.fixture
def both(servers):
    return servers.node(), servers.redis()


def logged_in(server, rules, name="u"):
    assert server("ACL", "SETUSER", name, "reset", "on", ">p", *rules.split()) == "OK"
    client = server.connect()
    assert client("AUTH", name, "p") == "OK"
    return client


def test_acl_commands_reply_as_in_redis(both):
    node, redis = both
    for line in """
            ACL WHOAMI; ACL USERS; ACL LIST; ACL GETUSER default; ACL GETUSER nobody; ACL CAT;
            ACL CAT nosuch; ACL CAT a b; ACL SETUSER u; ACL LIST; ACL GETUSER u; AUTH u p; AUTH p;
            ACL SETUSER u on >p >q <q ~a:* %R~b:* %W~c:* %W~b:* &news +get; ACL GETUSER u; ACL LIST;
            ACL SETUSER u (+set ~s:*) (~t:* &x +del); ACL GETUSER u; ACL LIST;
            ACL SETUSER u clearselectors; ACL SETUSER u <nosuch; ACL SETUSER u #abc;
            ACL SETUSER u +nosuch; ACL SETUSER u +@nosuch; ACL SETUSER u nonsense;
            ACL SETUSER u %X~k; ACL SETUSER u (+get; ACL SETUSER u (on); ACL SETUSER u -get|x;
            ACL SETUSER u +client|nosuch; ACL SETUSER u +client|id|x; ACL SETUSER u +select|;
            ACL SETUSER u allkeys ~k; ACL SETUSER u allchannels &c; ACL GETUSER u;
            ACL SETUSER u +select|1; ACL DRYRUN u SELECT 1; ACL DRYRUN u SELECT 2;
            ACL DRYRUN u GET a:1; ACL DRYRUN u GET z; ACL DRYRUN u GET; ACL DRYRUN u NOSUCH;
            ACL DRYRUN nobody GET k; ACL SETUSER u +publish; ACL DRYRUN u PUBLISH other m;
            ACL SETUSER u -debug +cluster|slots -replicaof; ACL SETUSER u reset; ACL LIST;
            ACL GENPASS 0; ACL GENPASS 5000; ACL GENPASS x; ACL LOG x; ACL LOG RESET; ACL LOG;
            CLIENT KILL USER u; ACL DELUSER default; ACL DELUSER u nobody;
            ACL USERS""".split(";"):
        assert node(*line.split()) == redis(*line.split()), line
    assert [len(node("ACL", "GENPASS", *bits)) for bits in ([], [5], [4096])] == [64, 2, 1024]


RULES = """+@read -@read +@write -@write +@all -@all -@dangerous +@pubsub +@fast -@slow +@list +get
    -get +client -client|kill +config|get +select|1 ~a* %R~b* %W~c* %RW~b* ~{x}* allkeys resetkeys
    &a* &b resetchannels allchannels clearselectors""".split() + [
    "(+@write ~b*)", "(+@all %R~* &c)", "(+@all %W~a* %R~c*)"]
ENDINGS = ["", "a", "b", "1", "c v", "a b", "b c v", "a b c d", "1 a", "2 a c", "c 2 a b", "a c 0",
           "s 1 b", "c v GET", "a STORE c", "STREAMS a b 0 0", "a c LEFT LEFT"]


def test_random_rules_allow_what_they_do_in_redis_and_so_does_their_description(both):
    node, redis = both
    names = sorted(set(node("COMMAND", "LIST")) & set(redis("COMMAND", "LIST")))
    dice = random.Random(74891)
    for _ in range(25):
        for rule in ["reset", *dice.choices(RULES, k=8)]:
            assert node("ACL", "SETUSER", "u", rule) == redis("ACL", "SETUSER", "u", rule), rule
        described = node("ACL", "LIST")[-1].split()[2:]
        for server in both:
            assert server("ACL", "SETUSER", "twin", "reset", *described) == "OK"
        tries = [[*name.split("|"), *dice.choice(ENDINGS).split()] for name in names * 2]
        # Where a count of keys is wrong, Redis checks none, and Joinery those that it can find.
        keys = node.client.pipeline(("COMMAND", "GETKEYS", *words) for words in tries)
        tries = [words for words, found in zip(tries, keys)
                 if found != Error("ERR Invalid arguments specified for command")]
        ours, *others = (server.client.pipeline(("ACL", "DRYRUN", user, *words) for words in tries)
                         for server in both for user in ("u", "twin"))
        for theirs in others:
            assert not [each for each in zip(tries, ours, theirs) if each[1] != each[2]], described


def test_refusals_and_their_log_are_those_of_redis(both):
    seen = []
    for server in both:
        server("RPUSH", "a:list", 1)
        client = logged_in(server, "~a:* &news +@all -del")
        replies = client.pipeline(line.split("|") for line in """
            DEL|a:1 GET|b GET|b PUBLISH|other|m PSUBSCRIBE|n* SORT|a:list|BY|b* SORT|a:list|GET|b*
            SORT|a:list|BY|nosort MULTI GET|b EXEC AUTH|u|wrong EVAL|return(1)|1|b
            EVAL|return(redis.pcall('get','b'))|0 EVAL|return(redis.pcall('del','a:1'))|0
            EVAL|return(redis.pcall('publish','x','m'))|0
            EVAL|return{redis.acl_check_cmd('get','a:1'),redis.acl_check_cmd('get','b')}|0
            MULTI GET|a:1 SET|a:1|v PUBLISH|news|m PING""".split())
        server("ACL", "SETUSER", "u", "-get", "resetkeys", "resetchannels")
        replies.append(client("EXEC"))
        log = [pairs(entry) for entry in server("ACL", "LOG", 100)]
        seen.append((replies, [[entry[field] for field in ("count", "reason", "context", "object",
                                                           "username")] for entry in log]))
    assert seen[0][0] == seen[1][0]
    assert seen[0][1] == seen[1][1]


def calls_of_every_command(node):
    """Each with the fewest words that it takes."""
    for name in node("COMMAND", "LIST"):
        words = name.split("|")
        yield name, words + ["1"] * (abs(node("COMMAND", "INFO", name)[0][1]) - len(words))


def test_no_command_escapes_admission_plain_queued_or_in_a_script(node):
    always = {"auth", "hello", "quit", "reset"}
    calls = [call for call in calls_of_every_command(node) if call[0] not in always]
    assert len(calls) > 280
    stranger = node.connect()
    nobody = logged_in(node, "~* &*", "nobody")
    queuer = logged_in(node, "~* &* +@all", "queuer")
    scripter = logged_in(node, "~* &* +eval", "scripter")
    for name, words in calls:
        refused = nobody(*words)
        assert refused.startswith(("NOPERM", "ERR unknown subcommand", "EXECABORT")), name
        refused = scripter("EVAL", "return redis.pcall(unpack(ARGV))", 0, *words)
        assert isinstance(refused, Error), name
        assert "can't run" in refused or "not allowed" in refused or "Unknown Redis" in refused
        if name not in ("multi", "exec", "discard", "watch"):
            node("ACL", "SETUSER", "queuer", "+@all")
            queued = queuer.pipeline([("MULTI",), words])[1]
            node("ACL", "SETUSER", "queuer", "-@all", "+exec")
            done = queuer("EXEC")
            if name == "crdt.import|advance":  # Without it, none of its transaction may run.
                done = [done]
            assert done[0].startswith("NOPERM") if queued == "QUEUED" else "EXECABORT" in done, name
    assert node("DBSIZE") == 0
    locked = node("ACL", "SETUSER", "default", ">secret")
    assert locked == "OK" == stranger("SET", "k", 1)  # It came while no password was needed.
    stranger = node.connect()
    for name, words in calls:
        assert "NOAUTH" in stranger(*words) or name.count("|") == 0 and len(words) > 1, name


def test_joinerys_own_commands_are_in_the_categories_that_guard_them(node):
    node("ACL", "SETUSER", "app", "~*", "+@all", "-@dangerous")
    node("ACL", "SETUSER", "reader", "~a*", "+@read", "-@dangerous")
    allowed = {user: {name for name, words in calls_of_every_command(node) if "crdt." in name
                      and node("ACL", "DRYRUN", user, *words) == "OK"}
               for user in ("app", "reader")}
    assert allowed == {
        "app": {"crdt.await", "crdt.settle", "crdt.token", "crdt.inspect", "crdt.reset",
                "crdt.home|help", "crdt.home|list", "crdt.home|of", "crdt.import|help",
                "crdt.shard|help"},
        "reader": {"crdt.token"}}


def test_a_connection_ends_with_its_user_or_its_right_to_a_channel(node):
    gone, subscriber, kept = (logged_in(node, "&a &b +@all", name) for name in "xyz")
    subscriber("SUBSCRIBE", "a")
    kept("SUBSCRIBE", "b")
    node("ACL", "DELUSER", "x")
    for name in "yz":
        node("ACL", "SETUSER", name, "resetchannels", "&b", "off")
    assert gone.is_closed() and subscriber.is_closed() and kept("PING") == ["pong", ""]


def test_passwords_stay_out_of_the_slow_log(servers):
    node = servers.node("--slowlog-micros", 0)
    node("ACL", "SETUSER", "u", "on", ">sesame")
    node("CONFIG", "SET", "requirepass", "sesame")
    node("AUTH", "u", "sesame")
    node("AUTH", "sesame")
    assert "sesame" not in str(node("SLOWLOG", "GET", 100))


def test_the_acl_file_is_read_as_people_save_it_and_redis_reads_what_is_saved(servers, tmp_path):
    file = tmp_path / "users.acl"
    file.write_bytes(b"\xef\xbb\xbf# Ours\r\n\r\nuser default off\r\n"
                     b"  USER\tadmin  on >p ~* &* +@all -debug \r\nuser app on >q (~a* +get)")
    file.chmod(0o640)
    node = servers.node("--acl-file", file)
    assert node("PING").startswith("NOAUTH") and node("AUTH", "admin", "p") == "OK"
    node("ACL", "SETUSER", "app", "%R~b*", "+@read", "-keys", "&news")
    listed = node("ACL", "LIST")
    assert node("ACL", "SAVE") == "OK" and file.stat().st_mode & 0o777 == 0o640
    assert node("ACL", "LOAD") == "OK" and node("ACL", "LIST") == listed
    redis = servers.redis("--aclfile", file)
    assert redis("AUTH", "app", "q") == "OK" and redis("GET", "b") is None
    (tmp_path / "password").write_text("p")
    assert "Converged" in joinery("status", "--port", node.port, "--user", "admin",
                                  "--password-file", tmp_path / "password").stdout


@pytest.mark.parametrize("text, message", [
    (b"user a on\nusr b", "line 2: a line has to be: user NAME"),
    (b"user a +nosuch", "line 1: Error in ACL SETUSER modifier '+nosuch': Unknown command"),
    (b"user a >open sesame", "line 1: a rule of a is not valid"),
    (b"user a\nuser a", "line 2: a is given twice"),
    ("user a".encode("utf-16"), "not text in UTF-8")])
def test_a_mistake_in_the_acl_file_is_named_and_changes_nothing(servers, tmp_path, text, message):
    file = tmp_path / "users.acl"
    file.write_text("user app on >p +ping\n")
    node = servers.node("--acl-file", file)
    before = node("ACL", "LIST")
    file.write_bytes(text)
    assert message in node("ACL", "LOAD")
    node.process.send_signal(signal.SIGHUP)
    assert node.times_logged(message) == 1 and node("ACL", "LIST") == before
    assert message in refusal(*servers.add(Node, "--acl-file", file).arguments())
    assert "sesame" not in node.log()


def test_a_file_that_leaves_default_open_does_not_guard_an_outward_address(servers, tmp_path):
    (tmp_path / "users.acl").write_text("user app on >p +ping\n")
    node = servers.add(Node, "--acl-file", tmp_path / "users.acl", "--bind", "0.0.0.0")
    assert "needs a password" in refusal(*node.arguments())


def test_sighup_takes_new_users_and_keeps_the_connections_of_those_who_stay(servers, tmp_path):
    file = tmp_path / "users.acl"
    file.write_text("user stays on >old +ping\nuser goes on >p +ping\n")
    node = servers.node("--acl-file", file, "--password", "root")
    stays, goes = node.connect(), node.connect()
    stays("AUTH", "stays", "old")
    goes("AUTH", "goes", "p")
    file.write_text("user stays on >new +ping +time\n")
    node.process.send_signal(signal.SIGHUP)
    eventually(lambda: isinstance(stays("TIME"), list))
    assert goes.is_closed()
    assert "WRONGPASS" in node("AUTH", "stays", "old")
    assert node("AUTH", "stays", "new") == node("AUTH", "root") == "OK"


def test_default_goes_back_to_the_password_when_it_leaves_the_file(servers, tmp_path):
    (path := tmp_path / "users").write_text("user default on >old ~* &* +@all\n")
    node = servers.node("--password", "flag", "--acl-file", path)
    node("AUTH", "old")
    path.write_text("")
    assert node("ACL", "LOAD") == "OK"
    assert [node.connect()("AUTH", word) == "OK" for word in ("old", "flag")] == [False, True]
