import contextlib
import threading

import pytest
import uvicorn

from ssd_tf.integrations.service import api, server


@pytest.fixture
def serve():
    """Serves a tagger from a thread of this process, on loopback. Gives its address."""
    with contextlib.ExitStack() as stack:

        def serve(tagger, max_bytes=2000, max_waiting=64):
            app = api.create_app(
                tagger, labels="target", max_bytes=max_bytes, max_waiting=max_waiting
            )
            listener = stack.enter_context(server.listen("127.0.0.1", 0))
            running = uvicorn.Server(uvicorn.Config(app, log_config=None))
            thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join, 60)
            stack.callback(setattr, running, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield serve
