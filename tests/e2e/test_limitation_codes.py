"""docs/limitations.md against the rules in the source."""
import re

from driver import SOURCE

# A rule spells its code out, as the first member of a Limitation.
CONSTRUCTION = re.compile(r'(?:Limitation|limitations\.push_back\(|return)\s*\{\s*"([a-z0-9_]+)",')
UNSPELLED = re.compile(r'(?:\bLimitation|limitations\.push_back\()\s*\{(?!\s*")|limitations\.emplace_back')
ROW = re.compile(r"^\| `([a-z0-9_]+)` \|(.*)\|(.*)\|$", re.MULTILINE)


def sources_with_rules():
    texts = {path: path.read_text() for part in ("evidence", "harness") for path in (SOURCE / part).rglob("*.cpp")}
    return {path: text for path, text in texts.items() if "Limitation" in text or "limitations.push_back" in text}


def test_the_reference_has_every_code_and_no_other():
    in_source = {code for text in sources_with_rules().values() for code in CONSTRUCTION.findall(text)}
    rows = ROW.findall((SOURCE / "docs/limitations.md").read_text())
    documented = {code for code, meaning, remedy in rows if meaning.strip() and remedy.strip()}
    assert sorted(in_source - documented) == [], "add these to docs/limitations.md, with a meaning and a remedy"
    assert sorted(documented - in_source) == [], "no rule gives these codes"


def test_no_rule_hides_its_code_from_that_check():
    assert [path for path, text in sources_with_rules().items() if UNSPELLED.search(text)] == []
