"""Usage: adapter.py CLASS [--states] [--fork]. Serves a class of this folder's modules."""

import copy
import sys

import correct
import document_mutants
import documents
import mutants
from joinery_adapter import serve

subject = next(getattr(module, sys.argv[1]) for module in (correct, mutants, documents,
                                                           document_mutants)
               if hasattr(module, sys.argv[1]))


def state(replica):
    parts = vars(replica).values()
    return repr([sorted(part) if isinstance(part, set) else part for part in parts])


def fork(replica):
    if not isinstance(replica, documents.Log):
        return copy.deepcopy(replica)
    twin = copy.copy(replica)
    twin.log = dict(replica.log)
    return twin


serve(create=subject, update=subject.update, merge=subject.merge, read=subject.read,
      deliver=getattr(subject, "deliver", None), restart=subject.restart,
      state=state if "--states" in sys.argv else None, fork=fork if "--fork" in sys.argv else None)
