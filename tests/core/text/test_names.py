import pytest

from ctxdu.text.names import names_in


@pytest.mark.parametrize(
    "text",
    [
        '<svg xmlns="http://www.w3.org/2000/svg">',
        "<title>Home</title>",
        "expect(total).toBe(3)",
        "//ordinary comment, and /compact",
        "on 2024/01/02, at 120MB/s",
    ],
)
def test_markup_numbers_and_the_tails_of_expressions_are_no_names(text):
    assert names_in(text) == ()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("cd /srv/shop/release-notes/ now", "/srv/shop/release-notes"),
        ("See 2024-01-02-launch.md.", "2024-01-02-launch.md"),
        ("in .github/workflows", ".github/workflows"),
        ("from '@shop/date-picker'", "@shop/date-picker"),
        ("app/(shop)/[id]/page.tsx:12", "app/(shop)/[id]/page.tsx"),
        ("docs/résumé.md", "docs/résumé.md"),
        ("まずsrc/app.pyを読む", "src/app.py"),
        ("\x1b[32msrc/app.py\x1b[0m", "src/app.py"),
        ("GET http://localhost:3000/api/users?page=2", "http://localhost:3000/api/users"),
    ],
)
def test_a_name_is_found_whole(text, name):
    assert names_in(text) == (name,)


def test_a_run_too_long_for_a_name_yields_no_piece_of_itself():
    assert names_in("src/" + "long-" * 60 + "end") == ()
