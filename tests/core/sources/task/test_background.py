import json
from pathlib import Path

import pytest

from support import items_of, recount, write

FOLDER = "app/.kiro/specs/billing"
DESIGN = """# Design

## Technology Stack

Elixir and Postgres.

## Refunds

`RefundPolicy` decides. It must keep Property 3.

```ts
interface RefundPolicy {
  ceiling: Money;

  windowDays: number;
}
```

## Amounts

```ts
type Money = { minorUnits: bigint };
```

## Ledger

Entries are appended. _Requirements: 1.1_

## Avatars

Pictures are cropped to circles.

## Property 3: Conservation

Debits equal credits.
"""


@pytest.fixture(autouse=True)
def app():
    write(
        f"{FOLDER}/requirements.md",
        "### Requirement 1\n\nA story.\n\n#### Acceptance Criteria\n\n"
        "1. Buyers SHALL be repaid.\n2. Sellers SHALL be told.\n",
    )
    write(f"{FOLDER}/design.md", DESIGN)
    tasks("")


def tasks(detail):
    write(
        f"{FOLDER}/tasks.md",
        "- [x] 1. Groundwork\n- [ ] 2. Payments\n  - [x] 2.1 Charge cards\n"
        f"  - [ ] 2.2 Write `RefundPolicy`\n    - _Requirements: 1.1_\n    - _Depends: 1_\n{detail}",
    )


def bundle(ctxdu, *flags):
    outcome = ctxdu("bundle", "app", "--task", "2.2", *flags)
    assert outcome.status == 0
    return outcome.out


def test_spare_room_goes_to_the_design_with_a_place_and_a_reason(ctxdu):
    text = bundle(ctxdu)
    assert "### Refunds (design.md:7, shares RefundPolicy" in text
    assert "### Amounts (design.md:19, defines Money, used at design.md:7)" in text
    assert "### Ledger (design.md:25, shares requirement 1.1)" in text
    assert "### Technology Stack (design.md:3, gives the stack)" in text
    assert "Debits equal credits" in text
    assert "cropped" not in text and "Not included: design.md:29 Avatars" in text


def test_each_criterion_is_printed_once(ctxdu):
    text = bundle(ctxdu)
    assert (text.count("Buyers SHALL"), text.count("Sellers SHALL")) == (1, 0)


def test_a_ticket_that_repeats_a_criterion_prints_it_once_with_a_plain_label(ctxdu):
    write("o/acceptance.md", "- [ ] **AC-4**: Totals add up\n")
    write(
        "o/.tickets/t-1.md",
        "---\nid: t-1\nstatus: open\nacceptance-criteria: [AC-4]\n---\n# T\n"
        "## Acceptance Criteria\n- Totals add up.\n- Tax is shown\n",
    )
    text = ctxdu("bundle", "o", "--task", "t-1").out
    assert (text.count("Totals add up"), text.count("Tax is shown")) == (1, 1)
    report = ctxdu("report", "o", "--task", "t-1", "--json").json
    assert items_of(report, "criteria")[0]["label"] == "AC-4: Totals add up"


def test_relatives_get_a_line_each(ctxdu):
    details, _, progress = bundle(ctxdu).partition("## Current Progress\n")
    assert "- **Parent**: 2 Payments (open)\n- **Depends on**: 1 Groundwork (done)\n" in details
    assert "Sibling" not in details
    assert "- **Sibling**: 2.1 Charge cards (done)\n" in progress


def test_the_least_relevant_goes_first_and_whole_and_is_listed(ctxdu):
    seen = set()
    for budget in range(recount(bundle(ctxdu)), 290, -20):
        text = bundle(ctxdu, "--budget", budget)
        kept = tuple(sign in text for sign in ("Elixir", "minorUnits", "windowDays", "A story"))
        assert list(kept) == sorted(kept)
        assert ("ceiling" in text) == ("windowDays" in text)
        assert "Elixir" in text or "for the budget: design.md:3" in text
        seen.add(kept)
    assert len(seen) >= 3


@pytest.mark.parametrize("name", ["api.yaml", "api.json", "api.graphql"])
def test_a_long_contract_gives_only_the_definitions_that_matter(ctxdu, name):
    schemas = {f"Other{n}": {f"unrelated{n}": "string"} for n in range(200)}
    schemas["RefundPolicy"] = {"graceHours": "integer"}
    fields = [(key, next(iter(value))) for key, value in schemas.items()]
    texts = {
        "api.json": json.dumps({"schemas": schemas}, indent=2),
        "api.yaml": "schemas:\n" + "".join(f"  {key}:\n    {one}: x\n" for key, one in fields),
        "api.graphql": "".join(f"type {key} {{\n  {one}: Int\n}}\n" for key, one in fields),
    }
    write(f"{FOLDER}/contracts/{name}", texts[name])
    text = bundle(ctxdu)
    assert "graceHours" in text and f"(contracts/{name}:" in text and "unrelated7" not in text


def test_a_linked_document_comes_along(ctxdu):
    write(f"{FOLDER}/notes/tax.md", "# Tax\n\nRound half to even.\n")
    tasks("    - Follow [this](notes/tax.md)\n")
    assert "Round half to even" in bundle(ctxdu)


def test_what_must_not_be_read_is_only_listed(ctxdu):
    write("private.md", "RefundPolicy PRIVATE")
    write(f"{FOLDER}/contracts/prod.env", "RefundPolicy=PRIVATE")
    write(f"{FOLDER}/contracts/a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDRRefundPolicy PRIVATE")
    Path(f"{FOLDER}/research.md").symlink_to(Path("private.md").resolve())
    text = bundle(ctxdu)
    assert "PRIVATE" not in text
    assert "Not read: research.md (outside the project); contracts/a.png" in text


def test_a_long_list_of_requirements_gives_those_like_the_task(ctxdu):
    others = "".join(f"- **FR-{n}**: Reports MUST list column {n}.\n" for n in range(10, 40))
    write("s/specs/a/spec.md", f"## Requirements\n{others}- **FR-40**: Banners MUST close.\n")
    write("s/specs/a/plan.md", "## Closing\n`hideBanner` calls `saveChoice`.\n## B\nx\n## C\ny\n")
    write("s/specs/a/tasks.md", "- [ ] T001 Write `hideBanner` and `saveChoice`\n")
    text = ctxdu("bundle", "s", "--task", "T001").out
    assert "Banners MUST close" in text and "column" not in text


def test_each_role_saves_its_own_file(ctxdu):
    for role in ("implementer", "verifier", "@alignment-checker", "orchestrator"):
        bundle(ctxdu, "--role", role, "--save")
    assert sorted(path.name for path in Path(FOLDER, "context").iterdir()) == [
        "2.2-alignment-checker-context.md",
        "2.2-context.md",
        "2.2-verifier-context.md",
        "orchestrator-context.md",
    ]
