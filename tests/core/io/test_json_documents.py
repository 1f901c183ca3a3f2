import pytest

from ctxdu.io.parsing import json_documents
from ctxdu.model.errors import InputError


def test_documents_follow_one_another_with_or_without_space():
    assert list(json_documents(' {"a": 1}[2]\n\n{\n"b": 3}\n', "f")) == [{"a": 1}, [2], {"b": 3}]


@pytest.mark.parametrize("faulty", ['{"b": ', "[" * 200 + "]" * 200], ids=["cut", "deep"])
def test_those_before_a_faulty_one_are_given_and_its_line_is_named(faulty):
    documents = json_documents('{"a": 1}\n\n' + faulty, "f")
    assert next(documents) == {"a": 1}
    with pytest.raises(InputError, match=r"^f:3: "):
        next(documents)
