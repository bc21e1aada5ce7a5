"""A JATOS study archive: the folder of a page, and beside it the study's properties."""

import json
import uuid
import zipfile
from collections.abc import Mapping
from pathlib import Path

SUFFIX = ".jzip"


def write_archive(target: Path, folder: Path, title: str, completion_url: str) -> None:
    """`folder` holds index.html. The archive keeps neither its files' times nor their order."""
    page = {"title": "Questions", "htmlFilePath": "index.html", "reloadable": True, "active": True}
    batch = {
        "title": "Default",
        "active": True,
        "allowedWorkerTypes": ["Jatos", "GeneralSingle", "GeneralMultiple"],
    }
    study = {"title": title, "dirName": folder.name, "endRedirectUrl": completion_url}
    study |= {"componentList": [_identified(page)], "batchList": [_identified(batch)]}  # type: ignore[dict-item]
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr(
            f"{folder.name}.jas", json.dumps({"version": "3", "data": _identified(study)}, indent=2)
        )
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.writestr(
                zipfile.ZipInfo(file.relative_to(folder.parent).as_posix()), file.read_bytes()
            )


def _identified(properties: Mapping[str, object]) -> dict[str, object]:
    return {"uuid": str(uuid.uuid4()), **properties}
