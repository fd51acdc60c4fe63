import sys
from types import SimpleNamespace

import numpy as np

from seqtag.system.deferred import deferred_kernel, inner_step


def test_a_loop_is_compiled_once_its_calls_add_up_to_much_work(monkeypatch):
    compiled = []

    def kernel(**_):
        return lambda function: compiled.append(function) or (lambda values: -function(values))

    monkeypatch.setattr("seqtag.system.kernels.kernel", kernel)
    monkeypatch.setattr("seqtag.system.deferred.sys", SimpleNamespace(modules={}))
    total = deferred_kernel(len)(lambda values: int(values.sum()))
    found = [total(np.ones(size)) for size in (90_000, 90_000, 90_000, 1)]
    assert found == [90_000, 90_000, -90_000, -1]
    assert len(compiled) == 1
    monkeypatch.setattr("seqtag.system.deferred.sys", SimpleNamespace(modules={"numba": None}))
    assert deferred_kernel(len)(np.sum)(np.ones(1)) == -1


def test_without_numba_a_loop_stays_python_and_its_steps_are_numpys(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert deferred_kernel(len)(max) is max
    assert inner_step(min)(max) is min
