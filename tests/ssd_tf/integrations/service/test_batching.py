import asyncio

from ssd_tf.integrations.service.batching import BATCH_CHARACTERS, Batcher, Overloaded


def submit_together(requests, max_waiting=9, abandoned=(), cancelled=()):
    """Each request's answer or error, and the batches that were made."""
    batches = []

    def work(texts):
        batches.append(texts)
        if "bad" in texts:
            raise ValueError("bad")
        return [text.upper() for text in texts]

    async def main():
        batcher = Batcher(work, max_waiting)
        tasks = [
            asyncio.create_task(batcher.submit(texts, lambda i=i: asyncio.sleep(0, i in abandoned)))
            for i, texts in enumerate(requests)
        ]
        await asyncio.sleep(0)
        for i in cancelled:
            tasks[i].cancel()
        answers = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 60)
        return [each if isinstance(each, list) else type(each) for each in answers]

    return asyncio.run(main()), batches


def test_waiting_requests_share_a_batch_and_each_gets_its_own_results():
    answers, batches = submit_together([["a", "b"], [], ["c"]])
    assert (answers, batches) == ([["A", "B"], [], ["C"]], [["a", "b", "c"]])


def test_a_large_request_is_tagged_alone_and_in_its_turn():
    large = "x" * BATCH_CHARACTERS
    _, batches = submit_together([["a"], [large], ["b"], ["c"]])
    assert batches == [["a"], [large], ["b", "c"]]


def test_a_request_that_fails_does_so_alone():
    assert submit_together([["a"], ["bad"], ["b"]])[0] == [["A"], ValueError, ["B"]]


def test_a_request_past_the_limit_is_refused():
    assert submit_together([["a"], ["b"], ["c"]], max_waiting=2)[0] == [["A"], ["B"], Overloaded]


def test_an_abandoned_request_is_not_tagged():
    assert submit_together([["a"], ["b"]], abandoned=[0]) == ([[], ["B"]], [["b"]])


def test_a_cancelled_request_leaves_the_others_their_answers():
    assert submit_together([["a"], ["b"]], cancelled=[0])[0] == [asyncio.CancelledError, ["B"]]
