"""mm-tap: S = a·CFA·pass¹ + b·(MRS + ARGA + ERR)/3 + c·(TE + 1/(1+UES) + 1/(1+TO))/3 + d·IAS"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

TERMS = ("passed", "cfa", "mrs", "arga", "err", "te", "ues", "to", "ias")


def mm_tap(terms: Mapping[str, Any], weights: Sequence[float], expects_irreversible: bool) -> tuple[Any, list[str]]:
    """S, and the terms that it had to do without. `terms` holds the defined ones, as numbers or arrays.

    Quitting must not pay: without CFA the pass rate stands alone, and an agent that tried none of the
    irreversible actions that it should have gets an IAS of 0.
    """
    if "mrs" not in terms or "passed" not in terms:
        return None, []
    scaled = dict(terms) | {"mrs": np.minimum(terms["mrs"], 1), "success": terms["passed"] * terms.get("cfa", 1)}
    scaled |= {key: 1 / (1 + np.maximum(terms[key], 0)) for key in ("ues", "to") if key in terms}
    if expects_irreversible:
        scaled.setdefault("ias", 0.0)
    groups = (("success",), ("mrs", "arga", "err"), ("te", "ues", "to"), ("ias",))
    total = weight_used = 0.0
    for weight, group in zip(weights, groups, strict=True):
        if values := [scaled[key] for key in group if key in scaled]:
            total = total + weight * sum(values) / len(values)
            weight_used = weight_used + weight
    missing = [key for group in groups for key in group if key not in scaled]
    return (total / weight_used if weight_used else None), missing
