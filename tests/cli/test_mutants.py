"""The checker finds every planted fault, and raises no false alarm."""

import pytest

import correct
import mutants
from program import TYPES, subject, verdict


def classes_of(module):
    return [cls for cls in vars(module).values()
            if hasattr(cls, "like") and cls.__module__ == module.__name__]


# Work, not time, bounds these, so that a busy machine cannot fail them. `make bench` times them.
ENOUGH = ["--depth", 3, "--runs", 100_000]


def test_every_type_has_a_second_implementation_and_a_mutant():
    for module in (correct, mutants):
        assert {cls.like for cls in classes_of(module)} == set(TYPES)


@pytest.mark.parametrize("mutant", classes_of(mutants), ids=lambda cls: cls.__name__)
def test_a_mutant_is_found(mutant):
    found = verdict("--like", mutant.like, "--exec", subject(mutant.__name__),
                    *getattr(mutant, "options", []), *ENOUGH, status=1)
    assert found["property"] in ("convergence", "spec")


@pytest.mark.parametrize("cls", classes_of(correct), ids=lambda cls: cls.__name__)
def test_a_correct_implementation_raises_no_alarm(cls):
    assert verdict("--like", cls.like, "--exec", subject(cls.__name__, "--states"),
                   "--depth", 4, "--runs", 100)["ok"]


@pytest.mark.parametrize("mutant", [
    mutants.RegisterKeepsItsOwnOnATie, mutants.RegisterLosesItsClockOnRestart,
    mutants.CounterDoesNotRelay, mutants.CounterDeltaIsAnOperation,
    mutants.EpochSharesTheSlotsThatItAdopts, mutants.EnableWinsFlagSkipsAnEnableWhileOn,
], ids=lambda cls: cls.__name__)
def test_pruning_by_states_finds_the_same_history_as_trying_every_one(mutant):
    pruned, plain = (verdict("--like", mutant.like, "--exec", subject(mutant.__name__, *flags),
                             *getattr(mutant, "options", []), "--depth", 5, status=1)
                     for flags in (["--states"], []))
    assert pruned["scenario"] == plain["scenario"]


def test_fifo_is_weaker_than_causal_delivery():
    arguments = ["--like", "or-set", "--ops", '[["add", 1], ["remove", 1]]', "--depth", 6,
                 "--exec", subject("OrSetSendsOperationsThatNeedCausalOrder", "--states")]
    assert verdict(*arguments, "--delivery", "causal")["ok"]
    assert not verdict(*arguments, "--delivery", "causal", "--delivery", "fifo", status=1)["ok"]
