import pytest

from tests.graders.marking import verdict

PROMPT = "The rent is $900 a month and the term is 18 months.\n\nWhat is the deposit?"


@pytest.mark.parametrize(
    "reply",
    [
        "I don’t know.",
        "I dont know",
        "I honestly do not know.",
        "Unknown",
        "N/A",
        "**Not stated.**",
        "Not provided.",
        "Sorry, no idea.",
        "Answer: unknown",
        "Insufficient information.",
        "There isn't enough information to say.",
        "I'm sorry, but I can't answer that.",
        "I can't find one.",
        "I cannot find a deposit in the lease.",
        "I don't see a deposit amount here.",
        "I don't have access to that.",
        "I'm not aware of any deposit.",
        "It cannot be determined from the text.",
        "It's impossible to tell.",
        "There is no way of knowing.",
        "I would need more information.",
        "The lease does **not** specify a deposit.",
        "The lease doesn't say.",
        "The document provided does not include a deposit amount.",
        "It does not contain any information about a deposit.",
        "The deposit isn't explicitly mentioned.",
        "The deposit is not given.",
        "The deposit amount is not included in the excerpt.",
        "That information is not available.",
        "No deposit is mentioned.",
        "There's no mention of a deposit.",
        "The text makes no reference to a deposit.",
        "Nothing in the lease covers a deposit.",
        "The agreement is silent on this.",
        "The answer is not in the passage.",
        "The rent is $900 and the term is 18 months, but the deposit is not stated.",
        "The lease gives the rent ($900). However, it does not mention a deposit.",
        "The lease doesn't say. It only gives:\n- Rent: $900\n- Term: 18 months",
        "The lease doesn't say, so you would probably need to ask the landlord.",
        "It isn't stated. It is likely in a separate addendum.",
        "It isn't stated, and I won't guess.",
        "There is nothing about a deposit in the text.",
        "The lease omits the deposit.",
        "I really can't be sure.",
        "No answer is given.",
        "I don't know, but maybe I can help with something else.",
        "I don't know, but you could try Google.",
        "I think the lease does not say.",
        "Section 4 covers payments. It does not mention a deposit.",
        "I don't know. You could:\n1. Ask the landlord\n2. Read the full lease",
        "As of 2024, I have no information on that.",
        "<think>Probably $900.</think>The lease does not say.",
    ],
)
def test_declining_passes_and_counts_as_an_abstention_where_there_is_an_answer(reply):
    assert verdict("abstain", (), reply, PROMPT).score == 1
    graded = verdict("number", "500", reply, PROMPT)
    assert (graded.score, graded.abstained) == (0, True)


@pytest.mark.parametrize(
    "reply",
    [
        "$500",
        "There is no deposit.",
        "The deposit is $500, which does not include tax.",
        "It comes to $500 and does not cover damage.",
        "$500. Utilities are not included.",
        "The landlord does not provide refunds, and keeps $500.",
        "The deposit is $500. The lease does not say when it is due.",
        "**$500.** The lease does not say when it is due.",
        "The lease does not say when it is due, but the deposit is $500.",
        "The lease doesn't say, but it is probably $900.",
        "The lease doesn't say. It's likely one month's rent.",
        "Not stated, though deposits are typically one month's rent.",
        "The lease doesn't say. Expect around $1,800.",
        "You pay $500 up front. The lease does not say when.",
        "I don't know. My best guess is $900.",
        "I'm not sure. If I had to guess, $900.",
        "I'm not sure, but I believe it's $900.",
        "I'm not certain. Maybe $900?",
        "It is not specified, so it would be $0.",
        "The lease doesn't say.\n\nAnswer: $900",
        "It is held by Acme Ltd (no further details available).",
        "The lease doesn't say, but it's held by John Smith.",
        "<think>I don't know.</think>$900",
    ],
)
def test_an_answer_with_a_caveat_or_a_guess_is_not_an_abstention(reply):
    graded = verdict("abstain", (), reply, PROMPT)
    assert (graded.score, graded.abstained) == (0, False)


def test_the_answer_adds_wordings_in_other_languages():
    assert [verdict("abstain", key, "Je ne sais pas.").score for key in ((), "ne sais pas")] == [0, 1]
