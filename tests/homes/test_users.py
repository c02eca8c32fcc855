"""A user is one member's own, and its rules follow its commands to a home."""

from housing import give_home
from members import Cluster


def test_a_tunnelled_command_is_held_to_its_users_rules(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    give_home(cluster, "h:", "a")
    a("MSET", "h:mine", 1, "h:other", 2)
    a("RPUSH", "h:mine:list", "other")
    a("ACL", "SETUSER", "default", "-@all", "+@admin", "+@connection")
    b("ACL", "SETUSER", "app", "on", ">p", "~h:mine*", "+@all", "-del")
    app = b.connect()
    app("AUTH", "app", "p")
    script = "return redis.pcall(unpack(ARGV))"

    assert app("EVAL", script, 1, "h:mine", "GET", "h:mine") == app("GET", "h:mine") == "1"
    assert "NOPERM" in app("GET", "h:other")
    assert "can't access" in app("EVAL", script, 1, "h:mine", "GET", "h:other")
    assert "ACL permissions" in app("SORT", "h:mine:list", "BY", "nosort", "GET", "h:*")
    done = app.pipeline([("MULTI",), ("EVAL", script, 1, "h:mine", "DEL", "h:mine"), ("EXEC",)])
    assert "can't run" in done[2][0]

    b("ACL", "SETUSER", "app", "allkeys")
    assert app("EVAL", script, 1, "h:mine", "GET", "h:other") == "2"
    app("AUTH", "default", "any")
    assert app("EVAL", script, 1, "h:mine", "DEL", "h:mine") == 1
