import pytest

from support import write

FOLDER = "app/.kiro/specs/shop"
TASKS = """- [ ] 1. Checkout
  - _Requirements: 1.1_
- [ ] 1.1 Prepare the basket
  - Keep lines in a `BasketStore`
  - _Requirements: 1.2_
- [ ] 1.2 Look it over
  - Run the linter
- [ ] 2. Tidy up
"""


@pytest.fixture(autouse=True)
def shop():
    write(
        f"{FOLDER}/requirements.md",
        "### Requirement 1\n\n#### Acceptance Criteria\n\n"
        "1. Buyers SHALL pay.\n2. Baskets SHALL last.\n3. Owls SHALL hoot.\n",
    )


def bundle(ctxdu, task, design="", more=""):
    write(f"{FOLDER}/design.md", design)
    write(f"{FOLDER}/tasks.md", TASKS + more)
    outcome = ctxdu("bundle", "app", "--task", task)
    assert outcome.status == 0
    return outcome.out


def test_a_parent_has_its_subtasks_text_and_what_that_leads_to(ctxdu):
    text = bundle(ctxdu, "1", "## Storage\n`BasketStore` expires daily.\n")
    assert text.count("Keep lines in") == 1
    assert "Buyers SHALL" in text and "Baskets SHALL" in text and "expires daily" in text


def test_a_task_that_cites_nothing_follows_its_parents_citations(ctxdu):
    text = bundle(ctxdu, "1.2")
    assert "Task 1 cites these" in text and "Buyers SHALL" in text and "Baskets SHALL" not in text
    assert "Buyers SHALL" not in bundle(ctxdu, "1.1")


def test_the_task_before_comes_with_its_text_but_is_no_blocker(ctxdu):
    text = bundle(ctxdu, "1.2")
    assert "(tasks.md:3, the task before this one)\n- Keep lines in" in text
    assert "Status\n(Not dependencies, but earlier in the list and open: 1.1)" in text


def test_a_heading_that_repeats_a_phrase_of_the_title_comes_though_its_words_are_common(ctxdu):
    design = "".join(f"## Part{n}\nA token can refresh.\n" for n in range(6))
    design += "## Token Refreshing\nHourly.\n"
    text = bundle(ctxdu, "3", design, "- [ ] 3. Add token refresh\n")
    assert "its heading repeats the task's words)\nHourly." in text and "can refresh" not in text


@pytest.mark.parametrize(
    ("words", "wanted"),
    [("Check the design document", "Circles."), ("Check against requirements.md", "Owls SHALL")],
)
def test_a_planning_document_that_is_named_comes_whole(ctxdu, words, wanted):
    assert wanted in bundle(ctxdu, "2", "## Art\nCircles.\n", f"  - {words}\n")


def test_what_is_not_included_is_listed_by_heading(ctxdu):
    design = "## Tidy\nTidy up.\n" + "".join(f"## Art{n}\nCircles.\n" for n in range(14))
    assert "25 Art11 and 2 more" in bundle(ctxdu, "2", design)


def test_a_passage_that_the_task_quotes_is_printed_once(ctxdu):
    text = bundle(ctxdu, "2", "## Floors\n- Sweep floors\n", "  - Sweep floors\n  - Rest\n")
    assert text.count("Sweep floors") == 1


def test_files_to_remove_and_examples_are_not_files_to_write(ctxdu):
    more = "  - Delete `a/x.py` and `a/y.py`\n  - Remove a flag from a/z.py, like b/w.py\n"
    text = bundle(ctxdu, "2", more=more)
    assert "Modify**: a/z.py\n- **Files to Remove**: a/x.py, a/y.py\n" in text
    assert "Reference**: b/w.py\n" in text and text.count("does not exist yet") == 1


@pytest.mark.parametrize(("feature", "is_shown"), [("FEAT-001", False), ("FEAT-002", True)])
def test_the_focus_is_shown_only_to_its_own_feature(ctxdu, feature, is_shown):
    write("o/.opencode/memory/current-focus.md", f"## Active Feature\n{feature}: Kites\n")
    write("o/.opencode/features/FEAT-002-b/.tickets/t-1.md", "---\nid: t-1\n---\n# T\n")
    assert ("Kites" in ctxdu("bundle", "o", "--task", "t-1").out) == is_shown


def test_a_passage_that_shares_one_word_of_many_is_left_out(ctxdu):
    design = "## Pipes\nValve gauge tank pump hose.\n## Garden\nA hose.\n## Art\nCircles.\n"
    text = bundle(ctxdu, "2", design, "  - Fit valve, gauge, tank, pump, hose\n")
    assert "Valve gauge tank" in text and "A hose." not in text


def test_a_design_about_environments_is_not_an_environment_file(ctxdu):
    write(f"{FOLDER}/design.environments.md", "## BasketStore\n\nA `BasketStore` holds 99 lines.\n")
    assert "holds 99 lines" in bundle(ctxdu, "1.1")
