"""Where the bundled rules, bots and examples are: inside a wheel, or beside a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
BOTS = ROOT / "bots"
RULE_FOLDERS = (ROOT / "rules", ROOT / "rules" / "house", ROOT / "examples")


def rule_files() -> dict[str, Path]:
    """The bundled rule files by name."""
    return {path.stem: path for folder in RULE_FOLDERS for path in sorted(folder.glob("*.yaml"))}
