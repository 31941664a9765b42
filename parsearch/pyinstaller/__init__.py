"""What PyInstaller needs to build an application that uses parsearch. It finds this by an entry point."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
