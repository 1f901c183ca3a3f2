"""What goes on the `/compact` line when not everything fits."""

from ctxdu.compaction.command import Claim, Phrase, clean, write_command

NOTE = "every instruction and decision of the user's. This list is not exhaustive, and is not a new request."
EMPTY = f'/compact focus="Preserve: {NOTE}"'


def test_with_nothing_to_say_the_line_is_still_a_command():
    assert write_command([Phrase(" . ")], []).line == EMPTY


def test_neighbours_of_one_kind_share_its_name_and_repeats_are_said_once():
    preserve = [Phrase("a", "file"), Phrase("b", "file"), Phrase("a", "file"), Phrase("c", "step")]
    line = write_command(preserve, [Phrase("x"), Phrase("y")]).line
    assert line == f"/compact focus=\"Preserve: file 'a', 'b'; step 'c'; {NOTE} Discard: x; y.\""


def test_the_line_may_be_800_characters_and_no_more():
    room = 800 - len(write_command([Phrase("x")], []).line) + 1
    assert len(write_command([Phrase("x" * room)], []).line) == 800
    too_long = Phrase("x" * (room + 1))
    command = write_command([too_long], [])
    assert (command.line, command.left_out) == (EMPTY, (too_long,))


def test_an_entry_that_does_not_fit_gives_way_to_its_fallback_and_to_later_entries():
    command = write_command([Phrase("x" * 900, fallback="short"), Phrase("later")], [])
    assert "Preserve: short; later; " in command.line


def test_a_long_preserve_list_leaves_room_for_what_must_be_discarded():
    many = [Phrase(f"{number:03}") for number in range(300)]
    assert write_command(many, [Phrase("d" * 130)]).line.endswith("d" * 130 + '."')
    assert "Discard" not in write_command(many, [Phrase("suggested", "output", Claim.SPARE)]).line
    assert "d" * 400 not in write_command(many, [Phrase("d" * 400)]).line


def test_text_cannot_leave_its_quotes_or_its_line():
    assert clean('say "hi"\n`now`\\ \x1b[31mred.; ') == "say 'hi' 'now'/ red"


def test_entries_without_room_are_named_as_a_class():
    answers = [
        Phrase(f"{number} " + "word " * 40, "decision", class_name="all decisions")
        for number in range(7)
    ]
    command = write_command(answers, [])
    assert "; all decisions (7); " in command.line
    assert command.left_out == tuple(answers[3:])
    assert command.left_out_of_follow_up == ()


def test_a_long_entry_takes_more_than_its_fair_length_only_from_spare_room():
    goal = Phrase("g" * 600, "goal", fair_length=200)
    assert "g" * 600 in write_command([goal], []).line
    crowded = write_command([goal, Phrase("r" * 300, "rule")], []).line
    assert "r" * 300 in crowded
    assert "g" * 200 in crowded and "g" * 600 not in crowded
