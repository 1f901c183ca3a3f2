"""Reviews a project in the folder `repo`, and picks the report apart."""

from pathlib import Path

from support import assert_adds_up, items_of, prose, write


def review_of(ctxdu):
    Path("repo/.git").mkdir(parents=True)

    def of(client, folder="repo", *flags):
        outcome = ctxdu("report", folder, "--client", client, "--json", *flags)
        assert_adds_up(outcome.json)
        return outcome.json

    return of


def loaded(data):
    names = (item["origin"].rpartition(":")[0] for item in items_of(data, "instructions"))
    return list(dict.fromkeys(name.replace(str(Path.cwd()), "..") for name in names))


def listed(data):
    return [item["label"] for item in items_of(data, "skill_index")]


def codes(data):
    return sorted(finding["code"] for finding in data["findings"])


def skill(folder, name, description="Does a thing.", more=""):
    return write(
        f"{folder}/{name}/SKILL.md",
        f"---\nname: {name}\ndescription: {description}\n{more}---\nBODY {prose(9)}",
    )
