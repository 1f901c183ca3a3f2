from ctxdu.text.words import closest, stem, stems_in


def test_forms_of_a_word_share_a_stem_and_other_words_do_not():
    assert stem("validate") == stem("Validation")
    assert stem("interval") != stem("interview")


def test_identifiers_are_split_and_common_words_left_out():
    assert stems_in("the RetryPolicy for max_retries") == stems_in("retry policy max retry")


def test_the_closest_text_comes_first_and_unrelated_ones_never():
    texts = ["Avatars are round", "Refunds expire", "Refunded invoices expired"]
    assert closest("invoice refund expiry", texts, 3)[0] == 2
    assert sorted(closest("refunds", texts, 3)) == [1, 2]
    assert closest("kites", texts, 3) == []


def test_scripts_without_spaces_are_matched():
    assert closest("請求書を送る", ["画像を切る", "請求書の形式"], 3) == [1]
