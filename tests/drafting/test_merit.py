"""What steers the search, beyond a sentence's probability."""

from empathkit.drafting.merit import opening_merit, sequel_bonus, sequel_merit
from empathkit.drafting.safety import content_words

POST = content_words("I failed my chemistry exam and my mother is furious.")


def test_an_opening_that_names_the_matter_beats_a_vague_or_risky_one_as_likely():
    best, *others = (
        opening_merit(POST, text, -10)
        for text in (
            "That chemistry exam sounds crushing.",
            "That whole thing sounds crushing.",
            "It's hard to see a chemistry exam go that way.",
        )
    )
    assert best > max(others)


def test_a_presuming_question_is_marked_down_from_the_word_that_shows_it():
    assert sequel_bonus("What") == sequel_bonus("What would") == 0
    assert sequel_bonus("What did") < 0
    assert sequel_merit("What would help you now?", -5) > sequel_merit("Why did you skip it?", -5)
