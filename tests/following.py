"""Runs `joinery import --follow`."""

import signal

from nodes import Process, eventually
from program import JOINERY


class Follower(Process):
    ready = "following"

    def __init__(self, folder, source, target, *flags):
        super().__init__(folder)
        self.arguments = ["--from", f"redis://127.0.0.1:{source.port}",
                          "--to", f"redis://127.0.0.1:{target.port}", *flags]

    def command(self):
        return [JOINERY, "import", "--follow", *self.arguments]

    def finish(self, status=0):
        assert self.end(signal.SIGINT) == status, self.log()
        return self.log()

    def failure(self):
        assert self.process.wait(60) == 2, self.log()
        return self.log()


def source_in(servers, *flags):
    return servers.redis("--repl-diskless-sync-delay", 0, "--repl-backlog-size", "64mb", *flags)


def follow(servers, *arguments):
    return servers.add(Follower, *arguments).start()


def catch_up(source, replicas=1):
    """The import acknowledges only what the target has, so WAIT at the source waits for that."""
    mark_and_wait = [("PUBLISH", "mark", ""), ("WAIT", replicas, 500)]
    eventually(lambda: source.client.pipeline(mark_and_wait)[1] >= replicas)
