from support import prose, write


def test_numbers_in_a_request_keep_their_spelling_through_a_cut(ctxdu):
    call = f'{{"type": "tool_use", "id": "a", "name": "set", "input": {{"v": [1.10, 1e999], "why": "{prose(200)}"}}}}'
    answer = '{"type": "tool_result", "tool_use_id": "a", "content": "ok"}'
    write(
        "body.json",
        f'{{"model": "m", "temperature": 0.10, "messages": [{{"role": "user", "content": "Go"}},'
        f'{{"role": "assistant", "content": [{call}]}}, {{"role": "user", "content": [{answer}]}}]}}',
    )
    bundle = ctxdu("bundle", "body.json", "--budget", "200")
    assert "Item 100 " not in bundle.out
    assert '\n  "temperature": 0.10,\n' in bundle.out
    assert "[1.10,1e999]" in "".join(bundle.out.split())
