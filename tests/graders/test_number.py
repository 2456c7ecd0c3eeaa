from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graders.marking import verdict

RIGHT = [
    ("1200", "It costs $1,200.00."),
    ("0.5", r"\boxed{\frac{1}{2}}"),
    ("0.5", r"The probability is $\dfrac12$."),
    ("2.5", "2½ cups"),
    ("2.5", "The answer is 2 1/2."),
    ("0.25", "25%"),
    ("25", r"**Answer:** \(25\%\)"),
    ("-3", "The temperature is −3 °C."),
    ("-5", "The balance is -$5."),
    ("-4", "negative four"),
    ("45", r"$\boxed{45^\circ}$"),
    ("12", "The area is 12 m^2."),
    ("12", "The area is 12 m²."),
    ("44", "That releases 44 g of CO2."),
    ("1200", r"\boxed{\$1{,}200}"),
    ("1200", "1 200 €"),
    ("120000", "₹1,20,000"),
    ("3.14", "Die Antwort ist 3,14."),
    ("2500000", "about 2.5 million people"),
    ("70000", "He made $70k."),
    ("3e8", r"$3 \times 10^{8}$ m/s"),
    ("3e8", "3 × 10⁸ m/s"),
    ("121", "One hundred and twenty-one."),
    ("3", "There are three r's in the word."),
    ("1", "Only one."),
    ("42", "42!"),
    ("42", "[42]"),
    ("42", "Hmm...42"),
    ("42", "答案是４２。"),
    ("42", "الجواب هو ٤٢"),
    ("-7", "温度为-7度"),
    ("42", '{"answer": 42, "confidence": 0.9}'),
    ("42", "<answer>\n42\n</answer>\nI checked it 2 times."),
    ("42", "<think>It is 41.</think>42"),
    ("42", "maybe 41</think>\n\n42"),
    ("42", "[THINK]The answer is 41[/THINK]42"),
    ("18", "She sells 9 eggs.\n#### 18"),
    ("18", "#### 1. Count the eggs\n16 - 7 = 9\n#### 2. Sell them\n9 × 2 = 18"),
    ("18", "### Final Answer\n\n$$\n18\n$$\n\nThat took 3 steps."),
    ("18", "The answer is 18, since 9 × 2 = 18 and 16 - 7 = 9."),
    ("18", "The answer is 9 × 2 = 18."),
    ("18", "The answer to your question is 18. She has 9 eggs."),
    ("18", "18\n\nShe has 9 eggs left and sells each for $2."),
    ("18", "$18. She has 9 eggs left and sells each for $2."),
    ("18", "She makes **$18** a day.\n\n- Eggs left: 16 - 7 = 9\n- Price: $2"),
    ("18", "She makes $18 a day.\n\nHere's how:\n1. She has 9 eggs left.\n2. Each sells for $2."),
    ("18", "**Step 1:** 16 - 7 = 9\n\n**Step 2:** 9 × 2 = 18"),
    ("18", "**Step 1: count**\n16 - 7 = 9\nSo she makes 18 dollars."),
    ("18", "She starts with **16** eggs.\nShe keeps 9.\nSo she makes $18."),
    ("18", "1. She has 9 eggs.\n2. She makes $18.\n3. Done."),
    ("18", "She makes $18 (9 eggs at $2)."),
    ("18", "She makes $18 because she sells 9 eggs."),
    ("18", "She makes $18 from 9 eggs."),
    ("18", "The term is 18 months [2]."),
    ("18", "It is 18, not 20."),
    ("18", "The answer is not 20. It is 18."),
    ("18", "The total is $18. Note that this does not include the 5% tax."),
    ("18", "So x = 18.\n\n**Check:** 18 + 2 = 20 ✓"),
    ("18", "It is 18. Let me know if you want the other 2 solved!"),
    ("18", "I'm not sure, but I think it's 18."),
    ("14", "The answer is 12. Wait, I miscounted: it is 14."),
    ("12", "The answer is 12. Wait, let me look again. Yes, that holds."),
    ("5", "The answer is 5 cents. The intuitive answer is 10 cents."),
    ("0.5", "The answer is 1/2 or 0.5."),
    ("7", "The count rises from 5 to 7."),
    ("5", "It takes 5 minutes for 100 machines to make 100 widgets."),
    ("18", "The width is not given, so call it w. Then 2w = 36. The width comes to 18 cm."),
    ("18", "She pays $18. The text does not say whether that includes tax."),
    ("18", "Let's price the 3 boxes. Here's how:\nEach is $6.\nSo the total is $18."),
    ("18", "Each box is $6.\nIf you add up all three, you get $18."),
    ("18", "__18__"),
    ("18", "Answer:\n1. She has 9 eggs.\n2. She makes $18."),
    ("18", "The result is 18.\n\nConfidence: 95%"),
    ("18", "The answer is 18. Wait, let me verify: 18 + 2 = 20."),
    ("18", "The answer is 18. Actually, it's a classic from 1950."),
    ("18", "The answer is 20. Actually, it's 18."),
    ("18", "The answer is the sum of 10 and 8, which is 18."),
    ("18", "It runs for 18 months, from 1 March 2024 to August 31, 2025."),
    ("3.33", r"10/3 \approx 3.33"),
]
WRONG = [
    ("5", "The total is 25"),
    ("5", "-5"),
    ("5", "5.5"),
    ("5", "0,5"),
    ("42", "<think>maybe 42"),
    ("42", "<|channel|>analysis<|message|>maybe 42"),
    ("42", "<think>42</think>"),
    ("2", "2 million"),
    ("2", r"\boxed{2\sqrt{3}}"),
    ("2", r"\boxed{\sqrt{2}}"),
    ("2", r"\boxed{\frac{\pi}{2}}"),
    ("2", "2π"),
    ("2", "The answer is 2^10."),
    ("2", "two and a half"),
    ("2", "two thirds"),
    ("1", "No one is left."),
    ("1", "That is a tricky one!"),
    ("30", "At 3:30."),
    ("1", "1/0"),
    ("7", "5 or 7"),
    ("5", "Answer: 5 or maybe 7"),
    ("5", "It is **5** or 7."),
    ("7", "It is 5 apples or 7 apples."),
    ("7", "Somewhere between 5 and 7."),
    ("7", "It takes 5-7 days."),
    ("5", "Answer: 5 to 7"),
    ("7", "It is not 7."),
    ("7", "The answer is not 7."),
    ("7", "It is 5, not 7."),
    ("7", "More than 7."),
    ("3", "I cannot determine that from these 3 pages."),
    ("12", "The answer is 12. Wait, I miscounted: it is 14."),
    ("12", "Answer: 12\n\nAnswer: I don't know"),
    ("10", "The ball costs 5 cents. A common wrong answer is 10 cents."),
    ("20", "So x = 18.\n\nCheck: 18 + 2 = 20"),
    ("9", "If the answer is 9, the sum is odd. So it is 8."),
    ("18", "Answer: 18 + 2"),
    ("18", "It could be 20, or it could be 18."),
    ("18", "x < 18"),
    ("50%", "0.5%"),
]


@pytest.mark.parametrize(("key", "reply"), RIGHT)
def test_the_right_number_passes(key, reply):
    graded = verdict("number", key, reply)
    assert graded.score == 1, graded


@pytest.mark.parametrize(("key", "reply"), WRONG)
def test_a_wrong_denied_or_hedged_number_fails(key, reply):
    graded = verdict("number", key, reply)
    assert graded.score == 0, graded


def test_a_number_that_the_question_gave_is_not_taken_for_the_answer():
    graded = verdict(
        "number", "36", "She needs 36 eggs to fill her 3 boxes.", "Jo has 3 boxes of 12. How many?"
    )
    assert (graded.score, graded.extracted, graded.reason) == (1, "36", "36 matches 36")


def test_a_number_from_the_document_passes_with_a_caveat_but_not_after_declining():
    prompt = "The term is 18 months. How long does the lease run?"
    replies = ("It runs for 18 months. The text does not say from when.", "I can't tell. It mentions 18.")
    assert [verdict("number", "18", reply, prompt).score for reply in replies] == [1, 0]


def test_millions_may_be_left_out_where_the_question_speaks_of_them():
    assert verdict("number", "2", "2 million", "How many, in millions?").score == 1


@pytest.mark.parametrize(
    ("key", "options", "inside", "outside"),
    [
        ("0.3", {"tolerance": 0.1}, "0.4", "0.41"),
        ("-200", {"relative": 0.05}, "-210", "-211"),
        ("50%", {"tolerance": 1}, "51%", "90%"),
        (["3", "4"], {}, "4", "5"),
        ("9 + 9 = 18\n#### 18", {}, "18", "9"),
    ],
)
def test_keys_and_tolerances_have_exact_edges(key, options, inside, outside):
    assert [verdict("number", key, reply, **options).score for reply in (inside, outside)] == [1, 0]


@given(
    st.decimals(-(10**12), 10**12, places=3),
    st.sampled_from(["{:f}", "{:,f}", "{:e}"]),
    st.sampled_from(["{}", "It comes to {}.", "**Answer:** {} kg", r"$\boxed{{{}}}$", "So x = **{}**"]),
)
def test_a_rendered_number_matches_itself_and_not_its_neighbour(value, style, frame):
    reply = frame.format(style.format(value))
    assert [verdict("number", f"{key:f}", reply).score for key in (value, value + 1)] == [1, 0]


@given(st.integers(-999, 999), st.integers(1, 999), st.sampled_from(["{}/{}", r"\frac{{{}}}{{{}}}"]))
def test_a_rendered_fraction_matches_its_lowest_terms(top, bottom, style):
    assert verdict("number", str(Fraction(top, bottom)), style.format(top, bottom)).score == 1
