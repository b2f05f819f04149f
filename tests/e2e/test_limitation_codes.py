"""The catalogue of limitations against the rules in the source."""
import re

from driver import SOURCE

RULE = re.compile(r'(?:\bLimitation|\.found)\(\s*"([a-z0-9_]+)"')
ROW = re.compile(r"^\| `([a-z0-9_]+)` \|(.*)\|(.*)\|$", re.MULTILINE)


def test_the_catalogue_has_every_code_and_no_other():
    in_rules = {code for path in (SOURCE / "evidence").rglob("*.cpp") for code in RULE.findall(path.read_text())}
    rows = ROW.findall((SOURCE / "docs/limitations.md").read_text())
    documented = {code for code, meaning, remedy in rows if meaning.strip() and remedy.strip()}
    assert sorted(in_rules - documented) == [], "add these to the catalogue, and build the target `schemas`"
    assert sorted(documented - in_rules) == [], "no rule gives these codes"
