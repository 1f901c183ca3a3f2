import random
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price

from ctxdu.clients.events import Call
from ctxdu.io.cache import cache_folder
from ctxdu.model.spend import Spend
from ctxdu.sessions import prices
from ctxdu.sessions.prices import rates_for
from ctxdu.sessions.spend import cache_state, spend_of

MAY = datetime(2026, 5, 1, tzinfo=UTC).timestamp()
MODEL = "claude-opus-4-6"


@pytest.fixture(autouse=True)
def as_a_new_run():
    prices.periods_of.cache_clear()


@pytest.mark.parametrize(
    "model", [MODEL, "claude-sonnet-4-5-20250929", "gpt-5.4", "gemini-2.5-pro", "deepseek-chat"]
)
def test_any_call_costs_what_the_library_says(model):
    chance = random.Random(1)
    for _ in range(60):
        fresh, read, brief, hour, output = (chance.randrange(120_000) for _ in range(5))
        time = MAY + chance.randrange(-300 * 86_400, 300 * 86_400)
        prompt = fresh + read + brief + hour
        call = Call(
            prompt=prompt,
            output=output,
            model=model,
            time=time,
            cache_read=read,
            cache_write=brief + hour,
            cache_write_hour=hour,
        )
        usage = Usage(
            input_tokens=prompt,
            cache_read_tokens=read,
            cache_write_tokens=brief + hour,
            cache_write_1h_tokens=hour,
            output_tokens=output,
        )
        price = calc_price(usage, model, genai_request_timestamp=datetime.fromtimestamp(time, UTC))
        assert spend_of([call]).cost == pytest.approx(float(price.total_price))


def test_an_unknown_model_has_no_price_and_is_counted_beside_the_priced():
    unknown = Call(prompt=1000, output=10, model="house-model")
    known = Call(prompt=1000, output=0, model=MODEL, time=MAY)
    assert spend_of([unknown]) == Spend(calls=1, input=1000, output=10, unpriced_calls=1)
    both = spend_of([unknown, known]).as_json()
    assert (both["cost"], both["calls"], both["unpriced_calls"]) == (0.005, 2, 1)


def test_copies_and_inherited_calls_count_nothing_but_a_reused_id_hides_no_call():
    calls = [
        Call(id="a", prompt=100, output=1),
        Call(id="a", prompt=100, output=9),
        Call(id="a", prompt=200, output=20),
        Call(id="b", prompt=400, output=40, is_inherited=True),
    ]
    assert spend_of(calls) == Spend(calls=2, input=300, output=29, unpriced_calls=2)


@pytest.mark.parametrize("name", [f"anthropic/{MODEL}", f"us.anthropic.{MODEL}-v1:0"])
def test_a_gateways_name_for_a_model_has_its_makers_price(name):
    assert rates_for(name, MAY, 1).input == pytest.approx(5e-6)


def test_a_later_run_needs_no_library_and_a_damaged_file_changes_no_price(monkeypatch):
    rates = rates_for(MODEL, MAY, 1)
    with monkeypatch.context() as patch:
        patch.delattr(prices, "_ask_library")
        prices.periods_of.cache_clear()
        assert rates_for(MODEL, MAY, 1) == rates
    (stored,) = (cache_folder() / "prices").iterdir()
    assert "5e-6" in stored.read_text()
    for damaged in (stored.read_text().replace("5e-6", "7e-6"), "[]", "{"):
        stored.write_text(damaged)
        prices.periods_of.cache_clear()
        assert rates_for(MODEL, MAY, 1) == rates


def test_a_message_after_the_hour_pays_to_write_the_whole_prompt_again():
    last = Call(prompt=100_000, output=0, model=MODEL, time=MAY, cache_write=9, cache_write_hour=9)
    state = cache_state([last])
    assert (state.warm_cost, state.expired_cost) == pytest.approx((0.05, 1.0))
    assert state.is_warm(MAY + 3599)
    assert state.is_warm(MAY + 3601) is False
    assert cache_state([Call(prompt=9, output=0, model="gpt-5.4", time=MAY)]).is_warm(MAY) is None
