"""What `--home` does."""

import os


def use_home(folder: str | None) -> None:
    """Through the variable, so that the programs which andon starts use the same home."""
    if folder:
        os.environ["ANDON_HOME"] = folder
