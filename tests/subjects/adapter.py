"""Usage: adapter.py CLASS [--states]. Serves a class of correct.py or mutants.py."""

import sys

import correct
import mutants
from joinery_adapter import serve

subject = getattr(correct, sys.argv[1], None) or getattr(mutants, sys.argv[1])


def state(replica):
    parts = vars(replica).values()
    return repr([sorted(part) if isinstance(part, set) else part for part in parts])


serve(create=subject, update=subject.update, merge=subject.merge, read=subject.read,
      deliver=getattr(subject, "deliver", None), restart=subject.restart,
      state=state if "--states" in sys.argv else None)
