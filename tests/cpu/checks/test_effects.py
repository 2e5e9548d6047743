"""The rules that leave out a finding's effects never leave out everything."""

import random

from nvcc_plugin.diagnosis.effects import Found, causes_first
from nvcc_plugin.diagnosis.problems import PROBLEMS
from nvcc_plugin.results.findings import Finding
from nvcc_plugin.results.place import Place


def found(problem, order, line=1):
    place, memory = Place("a.cu", line, ""), "8 bytes of device memory"
    finding = Finding("warning", PROBLEMS[problem].kind, "", "k", place, None, None, memory, None)
    return Found(problem, finding, order)


def test_of_any_two_findings_one_is_told():
    for first in PROBLEMS:
        for second in PROBLEMS:
            assert causes_first([found(first, 0), found(second, 1)]), (first, second)


def test_of_any_few_findings_one_is_told():
    chance = random.Random(1)
    for _ in range(300):
        problems = chance.choices(list(PROBLEMS), k=5)
        findings = [found(each, order, chance.randint(1, 2)) for order, each in enumerate(problems)]
        assert causes_first(findings), problems
