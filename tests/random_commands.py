"""Random Redis commands, mostly valid, on so few keys that they keep meeting."""

import re

# K is any key, and S, H, E, Z and L one that is mostly a string, hash, set, sorted set, or sorted
# set of equal scores. M is a member, V a value, I an integer, F a float, X an index, N a count,
# B a score bound, W a lexical bound, T a time from now and A a time since 1970. [...] may be left
# out, {...} is repeated, and a|b is either. Q, R, U and G are keys that are mostly a list, stream,
# HyperLogLog or set of places. D is an entry's id, C a bound on ids, O a bit's offset, Y a
# bitfield's type, and J a coordinate.
FORMS = """
    get S; set S V; set K V [nx|xx] [get] [keepttl]; set S V ex|px T [get] [nx] [keepttl]
    set S V exat|pxat A [ex T]; setnx S V; setex|psetex S T V; getset S V; getdel S
    getex S [persist]; getex S ex|px T [persist]; getex S exat|pxat A; mget {K}; mset {S V}
    msetnx {S V}; strlen S; append S V; getrange|substr S X X; setrange S X V; incr|decr S
    incr|decr S; incrby|decrby S I; incrbyfloat S F; incrbyfloat S F; set S I; set S F
    hset|hmset H {M V}; hset H M I; hsetnx H M V; hget|hexists|hstrlen H M; hmget H {M}; hdel H {M}
    hgetall|hkeys|hvals|hlen H; hincrby H M I; hincrbyfloat H M F; hrandfield H [N] [withvalues]
    hscan H 0 [match P] [count 1000|0|x]
    sadd E {M}; sadd E {M}; srem E {M}; smembers|scard E; sismember E M; smismember E {M}
    smove E E M; spop E 0|9|-1; srandmember E [N]; sinter|sunion|sdiff {E}
    sinterstore|sunionstore|sdiffstore E {E}; sintercard 2|2|1|0|3 E E [limit N]
    sscan E 0 [match P]
    zadd Z {F M}; zadd Z [nx|xx] [gt|lt] [ch] {F M}; zadd Z [nx|xx] [gt|lt] incr F M
    zincrby Z F M; zincrby Z F M; zrem Z {M}; zcard Z; zscore|zrank|zrevrank Z M; zmscore Z {M}
    zpopmin|zpopmax Z [N]; zmpop 2|2|1|0 Z Z min|max [count N]; zrandmember Z [N] [withscores]
    zrange Z X X [rev] [withscores]; zrevrange Z X X [withscores]; zrange Z X X limit X X
    zrange Z B B byscore [rev] [limit X X] [withscores]; zcount|zremrangebyscore Z B B
    zrangebyscore|zrevrangebyscore Z B B [withscores] [limit X X]; zremrangebyrank Z X X
    zrangestore Z Z X X [rev] [withscores]; zrangestore Z Z B B byscore [rev] [limit X X]
    zunion|zinter 2|2|2|0|3 Z Z|E [weights I F] [aggregate sum|min|max] [withscores]
    zunionstore|zinterstore Z 3 Z Z Z|E [weights F I F] [aggregate sum|min|max]
    zdiff 2 Z Z|E [withscores]; zdiffstore Z 2 Z|E Z; zintercard 2|1 Z Z|E [limit N]
    zscan Z 0 [match P]
    zadd L {0 M}; zrange L W W bylex [rev] [limit X X] [withscores]
    zrangebylex|zrevrangebylex L W W [limit X X]; zlexcount|zremrangebylex L W W
    lpush|rpush Q {M}; rpush Q {M} {I}; lpushx|rpushx Q {V}; lpop|rpop Q [N]; llen Q; lrange Q X X
    lindex Q X; lset Q X M; linsert Q before|after|x M M; linsert Q before|after M M; lrem Q X M
    ltrim Q 0|X -1|X; lpos Q M [rank X] [count N] [maxlen N]; lmove Q Q left|right left|right|x
    rpoplpush Q Q; lmpop 2|2|1|0 Q Q left|right [count N]
    xadd R [nomkstream] D|5-*|9-* {M V}; xadd R maxlen|minid [=] 3|5|-1 [limit N] 9-* M V
    xadd R 9-* M V; xadd R 9-* M V; xlen R; xrange|xrevrange R C C [count N]; xdel R {D}
    xtrim R maxlen|minid [=] 2|9-3|N [limit N]; xread [count N] [noack] streams R R D|$ D|>
    xsetid R 9-90|9-200|0|x [entriesadded 99|N] [maxdeletedid D]
    xgroup create R g|h D|$|0 [mkstream] [entriesread N]; xgroup create R g|h 0 mkstream
    xgroup setid R g|h D|$|- [entriesread N]; xgroup destroy R h; xack R g|h {D}
    xgroup createconsumer|delconsumer R g|h c|d; xinfo consumers R g|h; xinfo groups R
    xreadgroup group g|h c|d [count N] [noack] streams R >|>|>|D|0|$
    xinfo stream R [full] [count N]
    xreadgroup group g c|d count 1|2 streams R R > >|0; xpending R g|h
    xpending R g|h [idle 0|9999999] C C N [c|d]; xautoclaim R g|h c|d 0|9999999 C [count N] [justid]
    xclaim R g|h c|d 0|9999999 {D} [idle 5] [retrycount N] [force] [justid] [lastid D]
    setbit S O 0|1|1|2; getbit S O; bitcount S [X X] [bit|byte]; bitpos S 0|1|2 [X] [X] [bit|byte]
    bitop and|or|xor|not|x S {S}; bitfield_ro S [get Y O] [set Y O I]
    bitfield S [overflow wrap|sat|fail|x] {set|incrby Y O I} [get Y O]; lcs S S [len]
    lcs S S idx [minmatchlen N] [withmatchlen] [len]; pfadd U|U|U|S|H [{V}]; pfcount {U|U|S}
    pfmerge U [{U}]; geoadd G [nx|xx] [ch] {J J M}; geoadd G {J J M}; geopos|geohash G {M}
    geodist G M M [km|mi|x]; georadius|georadius_ro G J J 200|5000|-1 km asc [withdist] [withhash]
    georadiusbymember G M 300|2e7 km|m|ft asc [withcoord] [count N]; georadius G J J 900 mi store G
    geosearch G fromlonlat J J bybox 400|9000 300|7000 km asc [withdist]
    geosearchstore G G frommember M byradius 700 km [desc] [any]
    sort|sort_ro Q|E|Z [limit X X] [asc|desc] [alpha] [get #] [get s*] [get h*->a]
    sort Q|E [by s*|h*->10] [desc] [store Q]; sort L by nosort [desc] [limit X X]
    publish|spublish V V; pubsub channels|numpat|numsub|shardnumsub [V]
    del|unlink K; exists|touch {K}; type K; rename|renamenx K K; copy K K [db 0|1|16] [replace]
    move K 0|1|1|x; keys P; randomkey; scan 0 count 1000 [match P] [type hash|string|ZSET|x]
    dbsize; select 0|0|0|0|0|1|16|x
    expire|pexpire K T; expireat|pexpireat K A [nx|xx] [gt|lt]; persist K
    ttl|pttl|expiretime|pexpiretime K; ping [V]; echo V
"""
RARE = """
    multi; multi; exec; exec; exec; exec; discard; watch {K}; unwatch; flushdb [async]; nosuch {V}
    swapdb 0|1|x 1|1|16
    client getname; client setname V; client nosuch; config get databases; auth V; auth default V
eval|eval_ro|evalsha V I K; script kill; script flush [async|x]; script exists {V}; script load V
"""

VALUES = {
    "S": ["s1", "s2", "s3"], "H": ["h1", "h2"], "E": ["e1", "e2", "e3"], "Z": ["z1", "z2", "z3"],
    "L": ["lex"], "Q": ["q1", "q2"], "R": ["r1", "r2"], "U": ["u1", "u2"], "G": ["g1"],
    "D": ["9-1", "9-2", "9-3", "9-4", "9-5", "9-7", "9-9", "9-12", "5-1", "7", "0-0", "x", "-"],
    "C": ["-", "-", "-", "+", "+", "+", "9", "9-2", "(9-3", "(9", "(-", "x"],
    "O": [0, 1, 2, 7, 8, 13, 30, 100, "#1", -1, 2**32],
    "Y": ["i8", "u8", "u1", "i5", "i64", "u63", "u64"],
    "J": [0, 1.5, 2.25, -3.125, 13.361389, 38.115556, 85, 179.9, -179.9, "x"],
    "M": ["a", "b", "c", "ab", "", "10", "1", "2", b"\xff\x00"],
    "V": ["x", "", "hello world", "007", "1e3", " 1", "5", "1.50", b"\x00\r\n\xff", "y" * 300],
    "I": [0, 1, 1, 2, -3, 10, 2**63 - 1, -2**63, 2**62, "x", "+1", "1.0", 2**63],
    "F": [0, 1, 1, 2, 2, -1, 1.5, 0.1, -0.2, 3.0e3, "1e-5", "1e20", "1e40", "1e-30", "inf", "-inf",
          "nan", "x", "", "1e400", 2**53 + 1, "0x10", ".5"],
    "X": [0, 0, 1, 2, 5, -1, -1, -2, -7, 40, "x"],
    "N": [0, 1, 2, 2, 9, -1, -3, "x"],
    "B": [0, 1, 2, "(1", "(2", 1.5, "-inf", "-inf", "+inf", "inf", "(inf", "x", "nan"],
    "W": ["-", "-", "+", "+", "[a", "(a", "[b", "(c", "[", "a"],
    # Never so short that a key expires during the test, and never so long as to wrap.
    "T": [10**7, 10**8, 10**9, 0, -1, "x", 2**63 - 1],
    "A": [2 * 10**13, 3 * 10**13, 3 * 10**13 + 501, 0, -5, "x"],
    "P": ["*", "*", "?", "s*", "*1", "[a-e]*", "[^a]?", "a*b", "\\a", "[", "*[b", "**?"],
}
VALUES["K"] = [key for kind in "SHEZQR" for key in VALUES[kind]]


def forms(text):
    return [form.strip() for form in re.split("[;\n]", text) if form.strip()]


def expand(form, random):
    form = re.sub(r"\[(.*?)\]", lambda found: random.choice(["", found[1]]), form)
    form = re.sub(r"\{(.*?)\}", lambda found: f"{found[1]} " * random.randint(1, 3), form)
    words = []
    for token in form.split():
        token = random.choice(token.split("|"))
        if token in list("SHEZQR") and random.random() < 0.05:
            token = "K"
        words.append(random.choice(VALUES.get(token, [token])))
    return words


def random_command(random):
    words = expand(random.choice(forms(RARE if random.random() < 0.04 else FORMS)), random)
    if "lex" not in words and words[0] not in ("spop", "scan") and random.random() < 0.03:
        words = words[:-1] or words if random.random() < 0.5 else [*words, "junk"]
    return [random.choice([str.lower, str.upper])(words[0]), *words[1:]]
