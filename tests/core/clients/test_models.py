"""The windows in the clients' catalogues, and how a model's name is found there."""

import pytest

from ctxdu.clients.models import longest_output_of, window_excludes_output, window_for_model


@pytest.mark.parametrize(
    ("model", "client", "provider", "window"),
    [
        ("gpt-6-sol", "pi", "", 272_000),
        ("gpt-6-sol", "pi", "azure", 1_050_000),
        ("gpt-6-sol", "pi", "own-server", 272_000),
        ("gpt-6-sol", "opencode", "", 922_000),
        ("gpt-6.1-sol", "codex", "", 500_000),
        ("gpt-6.1-sol", "pi", "openai", 272_000),
        ("gpt-6.1-sol", "pi", "openai-codex", 500_000),
        ("claude-opus-4-6", "claude-code", "", 200_000),
        ("claude-opus-4-6", "pi", "", 1_000_000),
        ("glm-5.3", "pi", "", 1_000_000),
    ],
)
def test_a_window_differs_by_client_and_by_provider(model, client, provider, window):
    assert window_for_model(model, client, provider) == window


@pytest.mark.parametrize(
    ("model", "window"),
    [
        ("claude-haiku-4-5-20251001", 200_000),
        ("claude-opus-4-20250514", 200_000),
        ("claude-3-5-haiku-20241022", 200_000),
        ("us.anthropic.claude-opus-4-8-v1:0", 1_000_000),
        ("anthropic/Claude-Opus-4.8", 1_000_000),
        ("claude-sonnet-4-5@20250929", 200_000),
        ("claude-sonnet-4-5[1m]", 1_000_000),
        ("gemma-4-31b-it", 256_000),
        ("gpt-4o", 128_000),
    ],
)
def test_any_spelling_of_a_name_is_found(model, window):
    assert window_for_model(model) == window


@pytest.mark.parametrize(
    ("model", "window"),
    [
        ("claude-opus-9", 1_000_000),
        ("claude-mythos-preview", 1_000_000),
        ("claude-3-opus-20240229", 200_000),
        ("house-model", None),
        ("", None),
    ],
)
def test_an_unlisted_model_is_taken_to_be_like_its_nearest_relative(model, window):
    assert window_for_model(model) == window


def test_opencodes_rows_say_how_much_room_the_output_takes():
    assert longest_output_of("gpt-4o", "opencode") == 16_384
    assert not window_excludes_output("gpt-4o", "opencode")
    assert window_excludes_output("gpt-5", "opencode")
