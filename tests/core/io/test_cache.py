from ctxdu.io import files
from ctxdu.io.cache import Cache, cache_folder


def numbers(edition="1"):
    return Cache("numbers", list[int], edition=edition)


def test_an_entry_outlives_its_writer_and_is_not_watched():
    numbers().put("a\ud800", [1, 2])
    with files.recording() as stamps:
        assert numbers().get("a\ud800") == [1, 2]
        assert numbers().get("b") is None
    assert not stamps


def test_an_entry_of_another_edition_or_type_or_with_damage_is_lost():
    numbers().put("a", [1, 2])
    assert numbers("2").get("a") is None
    assert Cache("numbers", str, edition="1").get("a") is None
    [path] = (cache_folder() / "numbers").iterdir()
    path.write_bytes(path.read_bytes().replace(b"[1,", b"[7,"))
    assert numbers().get("a") is None


def test_a_folder_that_cannot_be_made_is_no_error():
    cache_folder().mkdir(parents=True, exist_ok=True)
    (cache_folder() / "numbers").write_text("in the way")
    cache = numbers()
    cache.put("a", [1])
    cache.keep_only([])
    cache.keep_newest(0)
    assert cache.get("a") is None


def test_only_the_wanted_entries_are_kept():
    cache = numbers()
    cache.put("a", [1])
    cache.put("b", [2])
    cache.keep_only(["b"])
    assert (cache.get("a"), cache.get("b")) == (None, [2])
