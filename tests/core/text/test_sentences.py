from ctxdu.text.sentences import sentences_of


def test_a_sentence_ends_at_its_mark_or_at_a_line_that_is_not_continued():
    sentences = ["Use one, e.g. this.  ", "It is\nwrapped\n", "- An item\n\n", "終わり。", "Last"]
    assert sentences_of("".join(sentences)) == sentences
