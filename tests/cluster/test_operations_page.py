"""Runs the procedures of docs/server/operations.md in order, on free ports."""

import os
import re
import signal
import subprocess
from collections import defaultdict
from contextlib import suppress

from nodes import free_port
from program import ENVIRONMENT, ROOT

# Which one `status` prints depends on whether an acknowledgement is still on its way.
CONVERGED = ("Converged: every member holds the same writes.",
             "Converged: those batches have arrived, and any later are on their way.")


def test_every_procedure_works_as_it_stands(tmp_path):
    page = (ROOT / "docs/server/operations.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    ports = defaultdict(free_port)
    script = re.sub(r"\b[67]38\d\b", lambda port: str(ports[port[0]]), "".join(blocks))
    with (tmp_path / "out").open("w+") as out:
        shell = subprocess.Popen(["sh", "-ec", script], cwd=tmp_path, env=ENVIRONMENT, stdout=out,
                                 start_new_session=True)
        try:
            status = shell.wait(180)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            out.seek(0)
            print(output := out.read())
    assert status == 0 and "ERR" not in output
    verdict, restored_orders = output[output.rindex("Converged"):].splitlines()[:2]
    assert output.count("Converged") == 7 and verdict in CONVERGED
    assert "store/CURRENT is missing" in output and "Saved 1 key " in output
    assert restored_orders == "1"
