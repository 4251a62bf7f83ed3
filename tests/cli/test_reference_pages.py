"""The manual agrees with the command."""

import re

import pytest
from conftest import ROOT

REFERENCE = "<!-- The rest of this page is the output of: tenfill methods --markdown -->\n\n"
COMMANDS = ["fill", "fit", "predict", "top", "compare", "inspect", "synth", "methods"]


def test_the_methods_reference_is_current(tenfill):
    page = (ROOT / "docs" / "methods.md").read_text()
    assert page.split(REFERENCE)[1] == tenfill.run("methods", "--markdown").stdout, (
        "run: sed -i '/^<!-- The rest/{n;q}' docs/methods.md"
        " && build/tenfill methods --markdown >> docs/methods.md"
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_in_the_docs_and_the_manual_page(tenfill, command):
    flags = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", tenfill.run(command, "--help").stdout, re.M))
    pages = [(ROOT / "docs" / "command.md").read_text(), tenfill.run("manual").stdout]
    assert "--json" in flags
    for page in pages:
        assert flags <= set(re.findall(r"--[\w-]+", page.replace("\\-", "-")))
