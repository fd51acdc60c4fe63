import numba.core.caching
import pytest

from seqtag.system.kernels import kernel


def double(x):
    return 2 * x


def test_a_kernel_is_cached_where_it_can_be(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel()(double)(2) == 4
    assert list(tmp_path.rglob("*.nbi"))


def test_a_kernel_compiles_where_no_folder_can_be_written(monkeypatch):
    def read_only(*_, **__):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching.tempfile, "TemporaryFile", read_only)
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(double)
    compiled = kernel()(double)
    assert compiled(2) == 4
    assert compiled.nopython_signatures
