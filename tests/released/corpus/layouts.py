"""Matched layouts, whole and in part, and what the arms read as built."""
import copy

from .case import SUBJECT, compare, scale, solo

LAYOUTS = 16


def matched(name, ratio=1, misplaced=(), **facts):
    case = compare(name, ratio, solo(2 * LAYOUTS)).plan(layouts="matched")
    for index, pair in enumerate(case.log["pairs"]):
        pair["layout"] = index % LAYOUTS
    linked = [{"baseline_sha256": f"a{index:063}", "candidate_sha256": f"b{index:063}", "functions": 90,
               "misplaced": len(misplaced), "misplaced_names": list(misplaced)} for index in range(LAYOUTS)]
    return case.logs(layouts={"seed": 1, "linked": linked, "places_data": True, "unplaced_libraries": [], **facts})


def slower_as_built(case):
    checks = [{**copy.deepcopy(pair), "layout": None} for pair in case.log["pairs"][:6]]
    for check in checks:
        scale(check[SUBJECT], 1.4)
    return case.logs(as_built_checks=checks)


def cases():
    yield matched("matched")
    yield matched("matched-slower", 1.1)
    yield slower_as_built(matched("placement"))
    yield matched("misplaced", misplaced=["parse", "emit"], replaced_linker="mold")
    yield matched("data-and-libraries-unplaced", places_data=False, unplaced_libraries=["libcodec.so"])
    yield compare("unmatched").logs(layout_obstacle="the link step is a custom command")
