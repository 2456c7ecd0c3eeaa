"""A script grader: the reply comes on stdin, and the last line printed gives a score from 0 to 1."""

import json
import math
import re
import sys

TOTAL = 61


def is_prime(number: int) -> bool:
    return number > 1 and all(number % factor for factor in range(2, math.isqrt(number) + 1))


def verdict(reply: str) -> tuple[float, str]:
    stated = re.findall(r"answer\W*?(-?\d.*)", reply, re.IGNORECASE) or reply.splitlines()
    numbers = [int(each) for each in re.findall(r"-?\b\d{1,9}\b", "".join(stated[-1:]).partition("=")[0])]
    if len(numbers) != 3 or not all(map(is_prime, numbers)):
        return 0, f"{numbers} is not three primes"
    if sum(numbers) != TOTAL:
        return 0, f"{numbers} adds up to {sum(numbers)}"
    if len(set(numbers)) < 3:
        return 0.5, f"{numbers} adds up to {TOTAL}, but repeats a prime"
    return 1, f"{numbers} is three different primes that add up to {TOTAL}"


score, reason = verdict(sys.stdin.read())
print(json.dumps({"score": score, "reason": reason}))
