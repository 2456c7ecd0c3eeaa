"""A call that must throw, for each kind of assertion that a test file uses."""

import re

_PYTHON = {
    f"self.assert{kind}": arguments
    for kinds, arguments in {
        "AlmostEqual Is Less LessEqual": "1, 0",
        "NotEqual NotAlmostEqual IsNot": "1, 1",
        "Greater GreaterEqual": "0, 1",
        "True IsNotNone": "None",
        "False IsNone": "1",
        "In Regex CountEqual SequenceEqual MultiLineEqual": '"a", "b"',
        "NotIn NotRegex": '"a", "a"',
        "ListEqual": "[1], []",
        "TupleEqual": "(1,), ()",
        "DictEqual": "{1: 1}, {}",
        "SetEqual": "{1}, {0}",
        "IsInstance": "1, str",
        "Raises": "KeyError, int",
        "RaisesRegex": 'KeyError, "a", int',
    }.items()
    for kind in kinds.split()
} | {"self.fail": "", "pytest.fail": "", "pytest.raises": "KeyError, int"}
_ASSERT = {
    kind: arguments
    for kinds, arguments in {
        "equal strictEqual deepEqual deepStrictEqual": "1, 0",
        "notEqual notStrictEqual notDeepEqual notDeepStrictEqual": "1, 1",
        "ok isTrue": "0",
        "match": '"a", /b/',
        "throws": "() => 0",
    }.items()
    for kind in kinds.split()
}
_EXPECT = {
    kind: check
    for kinds, check in {
        "toBe toEqual toStrictEqual toBeCloseTo toBeLessThan": "expect(1).{}(0)",
        "to.equal to.eql to.deep.equal": "expect(1).{}(0)",
        "toBeGreaterThan": "expect(0).{}(1)",
        "toBeTruthy toBeDefined": "expect(undefined).{}()",
        "toBeFalsy toBeNull toBeUndefined": "expect(1).{}()",
        "toContain toMatch": 'expect("a").{}("b")',
        "toHaveLength": "expect([]).{}(1)",
        "toMatchObject": "expect({{ a: 1 }}).{}({{ a: 0 }})",
        "toThrow": "expect(() => 0).{}()",
    }.items()
    for kind in kinds.split()
}
_MODULE = r"""\s*(?:=\s*require\(|from)\s*["'](?:node:)?assert(?:/strict)?["']"""


def python(text: str) -> list[str]:
    return [f"{name}({arguments})" for name, arguments in _PYTHON.items() if f"{name}(" in text]


def javascript(text: str) -> list[str]:
    """Only what is known to come from an assertion library, since a project's own `equal` need not throw."""
    owners = sorted({"assert", *re.findall(rf"\b(\w+){_MODULE}", text)})
    unpacked = re.findall(r"[\w$]+", " ".join(re.findall(rf"\{{([^{{}}]*)\}}{_MODULE}", text)))
    calls = {f"{owner}.{kind}": arguments for owner in owners for kind, arguments in _ASSERT.items()}
    calls |= {kind: arguments for kind, arguments in _ASSERT.items() if kind in unpacked}
    used = set(re.findall(r"(?<![\w.])([\w.]+)\(", text))
    return [
        *(f"{name}({arguments})" for name, arguments in calls.items() if name in used),
        *(check.format(kind) for kind, check in _EXPECT.items() if "expect" in used and f".{kind}(" in text),
    ]
