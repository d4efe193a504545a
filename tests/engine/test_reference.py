"""Published and independently worked values, through the command. Each case names its source."""

import json
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError, call_command

CASES = json.loads(Path(__file__).with_name("reference.json").read_text("utf-8"))


def calculate(capsys, *arguments):
    call_command("calculate", *arguments)
    return capsys.readouterr().out


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_a_reference_case_holds(case, capsys):
    arguments = [case["calculation"], *(f"{k}={v}" for k, v in case["inputs"].items()), "--json"]
    arguments += [f"--answer={key}={typed}" for key, typed in case.get("answers", {}).items()]
    if "refused" in case:
        with pytest.raises(CommandError, match=case["refused"]):
            calculate(capsys, *arguments)
        return
    result = json.loads(calculate(capsys, *arguments))
    for key, wanted in case.get("values", {}).items():
        if np.asarray(wanted).dtype.kind == "U":
            assert result["values"][key] == wanted
        else:
            np.testing.assert_allclose(result["values"][key], wanted, rtol=1e-6, atol=1e-12)
    for key, (verdict, *mistakes) in case.get("marks", {}).items():
        assert result["marks"][key]["verdict"] == verdict
        assert set(mistakes) <= set(result["marks"][key]["mistakes"])


def test_the_command_prints_the_working_and_the_marks(capsys):
    printed = calculate(capsys, "ppmi", "--answer", "ppmi=3.035", "example=fruit")
    assert "P(cherry, pie) = C(cherry, pie)/N = 442/11716 ≈ 0.03773" in printed
    assert "ppmi: wrong. 3.035 is what ln gives" in printed


def test_a_field_is_read_from_a_file(capsys, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\ufeffa b\r\na c\r\n", "utf-8")
    printed = calculate(capsys, "ngram", f"text=@{path}", "history=a", "word=b", "--json")
    assert json.loads(printed)["values"]["probability"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pmi"], "Nearest: ppmi"),
        (["ppmi", "table"], "NAME=VALUE"),
        (["ppmi", "tabel=x"], "Nearest: table"),
        (["ppmi", "text=@no-such-file"], "text: .* cannot be read"),
        (["ppmi", "text=a b", "text=c d"], "given twice"),
        (["ppmi", "example=fruit", "text=a b"], "not both"),
        (["ppmi", "example=fruit", "window=3"], "window: This goes with text"),
        (["ppmi", "example=fruit", "word=chery"], "word: .*Nearest: cherry"),
        (["ppmi", "example=fruit", "--answer=pm=1"], "Nearest: pmi"),
    ],
)
def test_a_refusal_names_its_cause(capsys, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        calculate(capsys, *arguments)
