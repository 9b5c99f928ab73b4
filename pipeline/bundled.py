"""Files that sit at the repository's root, and inside the package in a wheel."""

from pathlib import Path


def bundled(name: str) -> Path:
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name
