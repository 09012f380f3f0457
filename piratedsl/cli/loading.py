"""Loading the rules that a command names."""

import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from piratedsl.language.rules import Rules


def load_with_warnings(source: str, settings: dict[str, str]) -> "Rules":
    from piratedsl.language.rules import load_rules

    rules = load_rules(source, settings)
    warn_about(rules)
    return rules


def warn_about(*loaded: "Rules") -> None:
    """Files with a parent in common share its warnings, and each is shown once."""
    for warning in dict.fromkeys(str(each) for rules in loaded for each in rules.warnings):
        warnings.warn(warning, stacklevel=1)
