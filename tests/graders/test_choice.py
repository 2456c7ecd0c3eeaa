import pytest

from tests.graders.marking import verdict

PLANETS = ("Mars", "Jupiter", "Venus", "Mercury")
LISTED = "A. Mars\nB. Jupiter\nC. Venus\nD. Mercury"


def letters_that_pass(reply, choices=PLANETS):
    return [key for key in "ABCD" if verdict("choice", key, reply, choices=choices).score]


@pytest.mark.parametrize(
    "reply",
    [
        "ANSWER: $B$",
        "**B**",
        "(B)",
        "Answer: b.",
        "b",
        "[B]",
        "B) Jupiter",
        "B. Jupiter is not a rocky planet, unlike Mars.",
        "**B. Jupiter**\n\nMars and Venus are far smaller.",
        "B\n\nA is too small, and so are C and D.",
        "**Answer:** B",
        "**Answer**: **(B) Jupiter**",
        "Answer - B",
        "## Answer\n\nB",
        "Answer: Option B",
        "Answer: B, because A is too small.",
        "Answer: B, I think.",
        "Answer: I think it's B.",
        "Answer: Jupiter",
        r"The final answer is $\boxed{\text{B}}$",
        r"Answer: \(\textbf{(B)}\)",
        '{"answer": "B"}',
        "<answer>B</answer>",
        "The correct option is B.",
        "The answer is most likely B.",
        "The answer is a gas giant: Jupiter.",
        "The answer is not A. It is B.",
        "Answer: A ... on reflection, Answer: B",
        "The answer is A. Wait, no. It's B.",
        "Answer: B\n\nThis answer is better than Mars.",
        "Answer: B\n\nA common wrong answer is C.",
        "Answer: B\n\nWhy not the others?\nA. Too small\nC. Too small",
        f"{LISTED}\n\nAnswer: B",
        f"{LISTED}\n\nThe largest is Jupiter.",
        "A. Mars - incorrect\nB. Jupiter - correct\nC. Venus - incorrect",
        "A) Mars ❌\nB) Jupiter ✅",
        "Option A is wrong, and (C) is too small. That leaves B.",
        "(A) is not right. B is correct.",
        "I would go with B here.",
        "Option B fits best.",
        "Jupiter.",
        "It is Jupiter, not Mars.",
        "**Jupiter** is the largest. Mars and Venus are small.",
        "I'm not sure, but I'd guess B.",
        "<think>Answer: A</think>B",
        "My pick: B",
        "I choose B because it is not small.",
        "B because it is a gas giant.",
        "A is wrong. C is wrong. So B.",
        "Answer: A is wrong, so B.",
        "A. Mars\n\nNo, sorry, B.",
        "Answer: B. Actually, it is 11 times wider than Mars.",
        "B is the correct answer: it outweighs Mars.",
        "Jupiter is the largest. The question does not say by what measure.",
        "答案：Ｂ",
        "答案是B。",
        "我选B",
        "Réponse : B",
        "Ответ: B",
    ],
)
def test_a_reply_that_picks_b_passes_for_b_alone(reply):
    assert letters_that_pass(reply) == ["B"]


@pytest.mark.parametrize(
    "reply",
    [
        "Don't know",
        "Answer: Don't know",
        "A planet is a large body.",
        "Answer: A or B",
        "Answer: B (or maybe C)",
        "Answer: A, B, and C",
        "Answer: B/C",
        "It is either (A) or (B).",
        "It could be A or B.",
        "Mars or Jupiter",
        "Answer: A. Jupiter",
        "Answer: E",
        "Answer: B\nAnswer: None of these",
        "Answer: B\nAnswer: I don't know",
        "The answer is not B.",
        "It isn't Jupiter.",
        "(B) is wrong.",
        "B) Jupiter is incorrect.",
        "I would not choose B.",
        "We can rule out option B.",
        "I can't tell whether it is Jupiter.",
        LISTED,
        "A. Mars is not it.\nB. Jupiter is",
        "The answer is A, but it could be B.",
        "Mars is too small.",
        "<think>Answer: B",
    ],
)
def test_a_reply_that_hedges_denies_or_declines_passes_for_no_letter(reply):
    assert letters_that_pass(reply) == []


@pytest.mark.parametrize(
    ("choices", "reply", "letter"),
    [
        (("A dog", "A cat", "A cow", "A hen"), "The answer is a cat.", "B"),
        (("York", "New York", "Leeds", "Hull"), "It is New York.", "B"),
        (("5", "25", "50", "2.5"), "It comes to 25.", "B"),
        (("Yes", "No", "Both", "Cannot be determined"), "Answer: Cannot be determined", "D"),
        (("1", "2", "3", "None of the above"), "Answer: None of the above.", "D"),
        (("C++", "Go", "Rust", "Java"), "The answer is C++, of course.", "A"),
        ((), "Answer: C", "C"),
    ],
)
def test_a_choice_is_told_from_words_that_look_like_one(choices, reply, letter):
    assert letters_that_pass(reply, choices) == [letter]


def test_the_key_may_be_the_words_of_a_choice():
    graded = verdict("choice", "jupiter", "Answer: C", choices=PLANETS)
    assert (graded.score, graded.extracted, graded.reason) == (0, "C", "C is not B")


def test_not_knowing_is_an_abstention_and_a_guess_is_not():
    replies = ("Don't know", "I don't know. Answer: A")
    assert [verdict("choice", "D", reply, choices=PLANETS).abstained for reply in replies] == [True, False]
