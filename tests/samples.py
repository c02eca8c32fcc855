"""Data of every type, and a way to compare servers that hold it."""

READS = {"string": "GET {}", "hash": "HGETALL {}", "set": "SMEMBERS {}",
         "zset": "ZRANGE {} 0 -1 WITHSCORES", "list": "LRANGE {} 0 -1", "stream": "XRANGE {} - +"}


def fill(server):
    client = server.connect()
    many = [str(number) for number in range(3000)]
    client.pipeline([
        ("SET", b"\x00\xff\r\n key", b"\x00\xfe"), ("SET", "", ""), ("INCRBY", "count", 5),
        ("SET", "brief", "v", "PX", 9_000_123), ("SET", "long", "x" * 3_000_000),
        ("HSET", "hash", b"\xff", "", "n", 1), ("PEXPIRE", "hash", 8_000_001),
        ("ZADD", "scores", 0.1, "a", "inf", "b", "-1e-300", "c"), ("SADD", "set", "", 1),
        *(("SET", f"key{number}", number) for number in many),
        ("RPUSH", "list", "", "a", "a"), ("RPUSH", "large list", *many),
        ("PFADD", "counted", *many),
        *(("XADD", "stream", f"1-{number}", "n", number) for number in many[:1200]),
        ("XGROUP", "CREATE", "stream", "g", 0), ("PEXPIRE", "stream", 6_000_000),
        ("XREADGROUP", "GROUP", "g", "c", "COUNT", 600, "STREAMS", "stream", ">"),
        ("XACK", "stream", "g", "1-5"), ("XDEL", "stream", "1-5", "1-1199"),
        ("XGROUP", "CREATE", "empty stream", "g", "$", "MKSTREAM"),
        ("SELECT", 15), ("SADD", "large set", *many), ("HSET", "large hash", *many, *many[::-1]),
        ("ZADD", "large zset", *many), ("PEXPIRE", "large set", 7_000_000)])
    return server


def contents(server, databases=16):
    client, found = server.connect(), {}
    for db in range(databases):
        client("SELECT", db)
        keys = [key.encode(errors="surrogateescape") for key in client("KEYS", "*")]
        for key, kind in zip(keys, client.pipeline(("TYPE", key) for key in keys)):
            value = client(*(key if word == "{}" else word for word in READS[kind].split()))
            if kind in ("hash", "set"):
                value = dict(zip(value[::2], value[1::2])) if kind == "hash" else set(value)
            if kind == "stream":
                value = [value, client("XINFO", "STREAM", key)[6:], client("XINFO", "GROUPS", key),
                         client("XPENDING", key, "g")]
            found[db, key] = value, client("PEXPIRETIME", key)
    return found


def sealed(body, version=10):
    """A payload for RESTORE, with its CRC-64."""
    data, crc = bytes(body) + version.to_bytes(2, "little"), 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x95AC9329AC4BC9B5 if crc & 1 else 0)
    return data + crc.to_bytes(8, "little")
