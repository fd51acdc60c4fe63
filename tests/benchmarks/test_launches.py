import pytest
import tensorflow as tf

from benchmarks import launches
from ssd_tf.ops import stack

pytestmark = pytest.mark.skipif(stack.KERAS_3, reason="a later profiler omits quick operations")


def test_each_turn_of_a_loop_is_counted_and_so_is_its_steering():
    def repeat(turns, x):
        return tf.while_loop(lambda i, _: i < turns, lambda i, x: (i + 1, tf.sin(x)), (0, x))

    traced, x = stack.Function(repeat), tf.zeros(2)
    for turns in map(tf.constant, (3, 7)):
        traced(turns, x)
        kinds = [kind for _, kind in launches.executed(lambda turns=turns: traced(turns, x))]
        assert (kinds.count("Sin"), kinds.count("LoopCond")) == (turns, turns + 1)


def test_a_compiled_function_is_not_counted_as_one():
    compiled, x = tf.function(lambda x: tf.sin(x), jit_compile=True, autograph=False), tf.zeros(2)
    traced = stack.Function(lambda x: compiled(x) + 1)
    traced(x)  # As the benchmark does. The profiler can miss a call while it compiles.
    with pytest.raises(RuntimeError, match="would count as one"):
        launches._count(lambda: traced(x))
